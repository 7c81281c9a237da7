package dev.cubby.sdk;

/** What a key or member may do. Each scope includes those before it. */
public enum Scope {
  /** Add entries to the logs, and read nothing. */
  INGEST,
  /** Look at the project's sandboxes, steps and logs. */
  READ,
  /** Also start, use and stop them. */
  WRITE,
  /** Also manage the project, its keys and its members. */
  ADMIN,
  /** Also make projects and keys for them. */
  OWNER
}
