package dev.cubby.sdk;

import java.util.List;

/** A project's secrets, by name. */
public record SecretList(List<Secret> secrets) {}
