package dev.cubby.core.guest;

import dev.cubby.sdk.TerminalSize;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A command, with every policy decision already made.
 *
 * @param programs alternatives for {@code argv[0]}, looked up in the command's own PATH; the first
 *     that exists runs. If none does, the command prints why and exits 127.
 * @param arguments the rest of the argv
 * @param env its whole environment, except that the guest fills in HOME, USER and LOGNAME from the
 *     account where they are missing
 * @param directory an absolute path
 * @param user a name, {@code uid}, {@code uid:gid} or {@code name:group}, resolved in the sandbox
 * @param terminal present for a PTY, whose output is all stdout
 * @param openStdin false for immediate end of file
 * @param timeout after this the guest ends the whole tree, unless the command itself has exited
 * @param killGrace the time between TERM and KILL at a timeout; null to kill only the command
 *     itself then, and leave what it started
 * @param exitGrace how long to hold back the exit while a leftover child keeps a pipe open
 */
public record Command(
    List<String> programs,
    List<String> arguments,
    Map<String, String> env,
    String directory,
    String user,
    @Nullable TerminalSize terminal,
    boolean openStdin,
    @Nullable Duration timeout,
    @Nullable Duration killGrace,
    Duration exitGrace) {}
