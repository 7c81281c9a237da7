package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;

/** Gives secrets to a sandbox's later commands. */
public record InjectRequest(@Doc("The names of the project's secrets.") List<String> names) {}
