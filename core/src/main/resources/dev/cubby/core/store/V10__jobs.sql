ALTER TABLE sandboxes ADD COLUMN profile TEXT NOT NULL DEFAULT 'STANDARD';
ALTER TABLE sandboxes ADD COLUMN one_at_a_time BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE sandboxes ADD COLUMN terminate_on_abort BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE sandboxes ADD COLUMN admitted_at BIGINT; -- the first time
ALTER TABLE sandboxes ADD COLUMN runtime_ms BIGINT NOT NULL DEFAULT 0; -- until status_since
ALTER TABLE sandboxes ADD COLUMN artifact_bytes BIGINT NOT NULL DEFAULT 0;
CREATE INDEX sandboxes_by_admission ON sandboxes (project_id, admitted_at);

-- What the sandboxes used whose rows are gone.
CREATE TABLE forgotten_usage (
  project_id     TEXT NOT NULL REFERENCES projects (id),
  epoch_day      BIGINT NOT NULL, -- of their admission
  sandboxes      BIGINT NOT NULL,
  runtime_ms     BIGINT NOT NULL,
  executions     BIGINT NOT NULL,
  artifact_bytes BIGINT NOT NULL,
  PRIMARY KEY (project_id, epoch_day)
);

CREATE TABLE idempotency_keys (
  realm       TEXT NOT NULL, -- a project's id for starts, and a sandbox's for executions
  name        TEXT NOT NULL,
  fingerprint TEXT NOT NULL, -- of the rest of the request
  outcome     TEXT NOT NULL, -- the id of what it made
  expires_at  BIGINT NOT NULL,
  PRIMARY KEY (realm, name)
);
CREATE INDEX idempotency_keys_by_expiry ON idempotency_keys (expires_at);

-- The jobs that occupy a sandbox, other than commands.
CREATE TABLE turns (
  id         TEXT PRIMARY KEY,
  sandbox_id TEXT NOT NULL REFERENCES sandboxes (id) ON DELETE CASCADE,
  job        TEXT NOT NULL, -- for a refusal to name
  server     TEXT -- that with which it ends, if any
);
CREATE INDEX turns_by_sandbox ON turns (sandbox_id);

CREATE TABLE executions (
  id           TEXT PRIMARY KEY, -- and that of its process
  sandbox_id   TEXT NOT NULL REFERENCES sandboxes (id) ON DELETE CASCADE,
  state        TEXT NOT NULL,
  reason       TEXT,
  source       TEXT, -- JSON, only while it is queued
  timeout_ms   BIGINT NOT NULL,
  actor        TEXT NOT NULL,
  conversation TEXT,
  cancelled_by TEXT,
  created_at   BIGINT NOT NULL,
  finished_at  BIGINT
);
CREATE INDEX executions_by_age ON executions (sandbox_id, created_at, id);
CREATE INDEX executions_open ON executions (sandbox_id) WHERE finished_at IS NULL;

CREATE TABLE cdp_tokens (
  secret_hash TEXT PRIMARY KEY,
  sandbox_id  TEXT NOT NULL REFERENCES sandboxes (id) ON DELETE CASCADE,
  key_id      TEXT NOT NULL,
  expires_at  BIGINT NOT NULL
);
CREATE INDEX cdp_tokens_by_sandbox ON cdp_tokens (sandbox_id);

CREATE TABLE thumbnails (
  step_id    TEXT PRIMARY KEY REFERENCES steps (id) ON DELETE CASCADE,
  sandbox_id TEXT NOT NULL,
  ordinal    BIGINT NOT NULL,
  jpeg       BYTEA NOT NULL
);
CREATE INDEX thumbnails_by_sandbox ON thumbnails (sandbox_id, ordinal);
