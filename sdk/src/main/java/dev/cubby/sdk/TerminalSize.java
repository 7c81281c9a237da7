package dev.cubby.sdk;

/** A terminal's size in characters. */
public record TerminalSize(int rows, int columns) {}
