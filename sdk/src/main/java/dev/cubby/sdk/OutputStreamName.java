package dev.cubby.sdk;

/** One of a command's two outputs. */
public enum OutputStreamName {
  STDOUT,
  STDERR
}
