package dev.cubby.sdk;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Asks to run one command. Give either {@code cmd} or {@code argv}. */
public record ExecRequest(
    @Doc(
            "A command line for a fresh bash (sh where the image has none), at most 120,000 bytes."
                + " No shell state carries over between calls.")
        @Nullable String cmd,
    @Doc("A program and its arguments, run with no shell, in place of cmd.")
        @Nullable List<String> argv,
    @Doc("Why you run it, in a few words in the person's language, for the timeline.")
        @Nullable String note,
    @Doc("An existing directory to run in; relative to the default, /workspace or the image's own.")
        @Nullable String cwd,
    @Doc("Variables for this command only.") @Nullable Map<String, String> env,
    @Doc(
            "Text for its standard input, which then ends. Without it, a foreground command sees"
                + " end of file at once.")
        @Nullable String stdin,
    @Doc(
            "Keep standard input open for later writes. Default: true for a background command with"
                + " no stdin.")
        @Nullable Boolean keepStdinOpen,
    @Doc("The account to run as: a name, uid or uid:gid. Default: the image's, root in slim.")
        @Nullable String user,
    @Doc(
            "Kill the command and all its children after this many seconds; 0 for no limit."
                + " Default: 600, and none in the background.")
        @Nullable Double timeoutSec,
    @Doc(
            "Seconds to wait (default 45). After that the call returns stillRunning and the command"
                + " goes on.")
        @Nullable Double waitSec,
    @Doc("Return at once with a bgId and leave it running: for servers and watchers.")
        @Nullable Boolean background,
    @Doc("Return once this TCP port accepts connections in the sandbox. Implies background.")
        @Nullable Integer readyPort,
    @Doc("Return once the output holds this exact text (not a pattern). Implies background.")
        @Nullable String readyLog,
    @Doc(
            "Return only the last this many bytes of each stream (at most 65,536), in place of its"
                + " head and tail.")
        @Nullable Integer tailBytes,
    @Doc("Marks the step as one that changes nothing. It is not enforced.")
        @Nullable Boolean readOnly,
    @Doc("Run in a terminal of this size; all output then comes as stdout.")
        @Nullable TerminalSize terminal) {}
