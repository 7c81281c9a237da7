-- An artifact outlives its sandbox's row, so it keeps what is needed to find it.
CREATE TABLE artifacts (
  id           TEXT PRIMARY KEY,
  project_id   TEXT NOT NULL REFERENCES projects (id),
  sandbox_id   TEXT NOT NULL,
  sandbox_name TEXT,
  directory    TEXT NOT NULL, -- where that sandbox's relative paths start
  path         TEXT NOT NULL, -- too long for an index; the project's lock keeps versions unique
  version      BIGINT NOT NULL,
  name         TEXT NOT NULL,
  type         TEXT NOT NULL,
  blob_id      TEXT NOT NULL,
  bytes        BIGINT NOT NULL,
  sha256       TEXT NOT NULL,
  created_at   BIGINT NOT NULL,
  exported_at  BIGINT NOT NULL, -- the last time
  expires_at   BIGINT NOT NULL
);
CREATE INDEX artifacts_by_age ON artifacts (project_id, created_at, id);
CREATE INDEX artifacts_by_sandbox ON artifacts (sandbox_id);
CREATE INDEX artifacts_by_expiry ON artifacts (expires_at);

-- Blobs that no artifact holds: not yet, or no longer.
CREATE TABLE loose_blobs (
  id     TEXT PRIMARY KEY,
  writer TEXT -- the server that is writing it; with none it is to be deleted
);

-- One row for each path of an export. It is open until it has an artifact or a failure.
CREATE TABLE exports (
  id          TEXT NOT NULL,
  ordinal     BIGINT NOT NULL,
  project_id  TEXT NOT NULL REFERENCES projects (id),
  sandbox_id  TEXT NOT NULL,
  path        TEXT NOT NULL,
  taker       TEXT, -- the server that works on it, while it is open
  artifact_id TEXT,
  failure     TEXT, -- JSON
  expires_at  BIGINT NOT NULL,
  PRIMARY KEY (id, ordinal)
);
CREATE INDEX exports_open ON exports (project_id) WHERE taker IS NOT NULL;
CREATE INDEX exports_by_expiry ON exports (expires_at);

-- The one secret with which every server signs links.
CREATE TABLE link_secret (
  id     INTEGER PRIMARY KEY CHECK (id = 1),
  secret TEXT NOT NULL
);

CREATE TABLE uploads (
  secret_hash TEXT PRIMARY KEY,
  sandbox_id  TEXT NOT NULL REFERENCES sandboxes (id) ON DELETE CASCADE,
  path        TEXT NOT NULL, -- ends in a slash if it is a folder
  account     TEXT,
  taker       TEXT, -- the server that has a whole upload, and is putting it in place
  used        BOOLEAN NOT NULL DEFAULT FALSE,
  expires_at  BIGINT NOT NULL
);
CREATE INDEX uploads_by_sandbox ON uploads (sandbox_id);
