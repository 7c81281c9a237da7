package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;

/** What the sandboxes that were admitted on one UTC day have used, on that day or since. */
public record DayUsage(
    @Doc("Such as 2030-01-31.") String day,
    @Doc("How many were admitted.") long sandboxes,
    @Doc("Those of them that have not ended.") long activeSandboxes,
    @Doc("The project's sandboxes that have not ended, whenever they were admitted.")
        long activeNow,
    @Doc("Time spent ready: neither starting, frozen nor parked.") long runtimeMs,
    @Doc("Executions and commands that began.") long executions,
    @Doc("Bytes exported as new artifacts.") long artifactBytes,
    @Doc("That time in credits: minutes, times each sandbox's size.") double credits) {}
