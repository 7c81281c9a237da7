package dev.cubby.sdk;

/** What kind of sandbox to start. */
public enum Profile {
  STANDARD,
  /** For applications: a started Chromium, small limits, and one job at a time. */
  BROWSER
}
