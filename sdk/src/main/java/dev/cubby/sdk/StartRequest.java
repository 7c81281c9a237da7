package dev.cubby.sdk;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Asks for a sandbox. Every field may be left out. */
public record StartRequest(
    @Doc(
            "What the sandbox is for, in one sentence in the person's language. At most 2,000"
                + " characters.")
        @Nullable String goal,
    @Doc(
            "A short name, at most 100 characters. Repeating an unfinished sandbox's name and goal"
                + " returns that sandbox; the same name with another goal is a conflict.")
        @Nullable String name,
    @Doc(
            "0.5, 1 (default), 2 or 4. Unless the owner changed it, 0.5 is 1 CPU and 1 GiB, and"
                + " each next size doubles that.")
        @Nullable Double size,
    @Doc(
            "The image's name. The default, slim, is Debian 13 with bash, git, curl, sudo, Python,"
                + " Node and a C toolchain.")
        @Nullable String image,
    @Doc("Environment variables for every command. They are stored as plain text.")
        @Nullable Map<String, String> env,
    @Doc(
            "End the sandbox and delete its files after this many minutes without activity."
                + " Default: never.")
        @Nullable Double idleTimeoutMin,
    @Doc(
            "End the sandbox and delete its files this many seconds after it is admitted, even if"
                + " busy. Default: never.")
        @Nullable Long ttlSeconds,
    @Doc(
            "Seconds to wait for it to be ready (default 45). After that the call returns and the"
                + " start goes on.")
        @Nullable Double waitSec) {}
