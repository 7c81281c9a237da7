package dev.cubby.sdk;

/** The rules in force for one sandbox. A connection must pass both sets. */
public record Egress(EgressRules project, EgressRules sandbox) {}
