CREATE TABLE exposed_ports (
  host         TEXT NOT NULL,
  host_port    INTEGER NOT NULL,
  sandbox_id   TEXT NOT NULL REFERENCES sandboxes (id) ON DELETE CASCADE,
  sandbox_port INTEGER NOT NULL,
  PRIMARY KEY (host, host_port)
);
CREATE INDEX exposed_ports_by_sandbox ON exposed_ports (sandbox_id);

-- How much of a command's output its polls have returned.
CREATE TABLE poll_cursors (
  process_id TEXT PRIMARY KEY REFERENCES processes (id) ON DELETE CASCADE,
  stdout     BIGINT NOT NULL,
  stderr     BIGINT NOT NULL
);

-- Failed sandboxes that the shell toolset has destroyed, and so no longer lists.
CREATE TABLE dismissed_sandboxes (
  id TEXT PRIMARY KEY REFERENCES sandboxes (id) ON DELETE CASCADE
);
