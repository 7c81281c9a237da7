-- A build from its start until its blob has been deleted. Only one that is CACHED can be reused.
CREATE TABLE builds (
  blob_id    TEXT PRIMARY KEY, -- its outputs and its log, once they are written
  project_id TEXT NOT NULL REFERENCES projects (id),
  state      TEXT NOT NULL, -- RUNNING, CACHED or DROPPED
  key        TEXT NOT NULL,
  process_id TEXT NOT NULL UNIQUE, -- may have been forgotten
  run        TEXT, -- JSON, while it runs: what a server needs to cache it
  sha256     TEXT,
  bytes      BIGINT NOT NULL DEFAULT 0,
  run_ms     BIGINT NOT NULL DEFAULT 0,
  used_at    BIGINT NOT NULL
);
CREATE UNIQUE INDEX builds_by_key ON builds (project_id, key) WHERE state = 'CACHED';
CREATE INDEX builds_by_state ON builds (state);
