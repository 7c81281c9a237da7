-- SQL that both SQLite and PostgreSQL run. Times are milliseconds since 1970.

CREATE TABLE projects (
  id         TEXT PRIMARY KEY,
  name       TEXT NOT NULL UNIQUE,
  created_at BIGINT NOT NULL
);

CREATE TABLE api_keys (
  id          TEXT PRIMARY KEY,
  project_id  TEXT NOT NULL REFERENCES projects (id),
  name        TEXT NOT NULL,
  scope       TEXT NOT NULL,
  secret_hash TEXT NOT NULL UNIQUE,
  from_file   BOOLEAN NOT NULL, -- the key in owner.key
  created_at  BIGINT NOT NULL
);

-- Updating a row holds that lock until the transaction ends.
CREATE TABLE locks (
  name  TEXT PRIMARY KEY,
  taken BIGINT NOT NULL
);
INSERT INTO locks VALUES ('admission', 0);

CREATE TABLE servers (
  name        TEXT PRIMARY KEY,
  alive_until BIGINT NOT NULL
);

CREATE TABLE sandboxes (
  id               TEXT PRIMARY KEY,
  project_id       TEXT NOT NULL REFERENCES projects (id),
  name             TEXT,
  held_name        TEXT, -- the name, until the sandbox begins to end
  goal             TEXT,
  status           TEXT NOT NULL,
  reason           TEXT,
  notice           TEXT, -- what its next command's result must say
  failure          TEXT, -- JSON: why its last start failed
  ending           TEXT, -- the final status that a stopping sandbox will have
  status_since     BIGINT NOT NULL,
  holder           TEXT NOT NULL,
  epoch            BIGINT NOT NULL DEFAULT 0, -- rises with each move and each new holder
  resources        TEXT NOT NULL, -- JSON
  memory_mib       BIGINT NOT NULL,
  wish             TEXT NOT NULL, -- JSON: the image and toolchains that were asked for
  image            TEXT, -- JSON, once it has been pulled or built
  image_digest     TEXT,
  env              TEXT NOT NULL, -- JSON
  disk_id          TEXT NOT NULL,
  disk_made        BOOLEAN NOT NULL,
  disk_bytes       BIGINT,
  base_id          TEXT, -- the snapshot that it started from
  last_id          TEXT, -- the snapshot last taken of its disk, or restored to it
  parent_id        TEXT, -- the sandbox that it was forked from
  parent_steps     BIGINT, -- how many steps that had then
  workspace_id     TEXT,
  checkpoints      BOOLEAN NOT NULL,
  checkpoint_note  TEXT,
  guest_socket     TEXT,
  guest_token_hash TEXT,
  created_at       BIGINT NOT NULL,
  ready_at         BIGINT, -- the first time
  last_used_at     BIGINT NOT NULL,
  busy_at          BIGINT NOT NULL, -- traffic or background work, which renews no deadline
  stirred          BOOLEAN NOT NULL DEFAULT FALSE, -- a call has acted since it was frozen
  ended_at         BIGINT,
  lifetime_ms      BIGINT, -- becomes expires_at on admission
  expires_at       BIGINT,
  idle_ms          BIGINT,
  conversation     TEXT,
  steps            BIGINT NOT NULL DEFAULT 0,
  executions       BIGINT NOT NULL DEFAULT 0,
  log_bytes        BIGINT NOT NULL DEFAULT 0,
  UNIQUE (project_id, held_name)
);
CREATE INDEX sandboxes_by_age ON sandboxes (project_id, created_at, id);
CREATE INDEX sandboxes_by_name ON sandboxes (project_id, name, created_at);
CREATE INDEX sandboxes_by_status ON sandboxes (status, status_since);
CREATE INDEX sandboxes_by_end ON sandboxes (ended_at);
CREATE INDEX sandboxes_by_disk ON sandboxes (disk_id);
CREATE INDEX sandboxes_by_base ON sandboxes (base_id) WHERE base_id IS NOT NULL;
CREATE INDEX sandboxes_by_last ON sandboxes (last_id) WHERE last_id IS NOT NULL;
CREATE UNIQUE INDEX sandboxes_by_token ON sandboxes (guest_token_hash);

CREATE TABLE steps (
  id            TEXT PRIMARY KEY,
  sandbox_id    TEXT NOT NULL REFERENCES sandboxes (id) ON DELETE CASCADE,
  ordinal       BIGINT NOT NULL,
  taken_at      BIGINT NOT NULL,
  kind          TEXT NOT NULL,
  summary       TEXT NOT NULL,
  note          TEXT,
  ok            BOOLEAN,
  actor         TEXT NOT NULL,
  writes        BOOLEAN NOT NULL, -- the disk after it may differ from the disk after the last such
  due           BOOLEAN NOT NULL, -- its checkpoint is still to be tried
  returned      BOOLEAN NOT NULL DEFAULT FALSE, -- its call is over, so an early one is to be tried
  recorded      BOOLEAN NOT NULL DEFAULT FALSE, -- after_id holds; null there is the empty disk
  after_id      TEXT,
  exact         BOOLEAN,
  comparing     BOOLEAN NOT NULL DEFAULT FALSE, -- its changes since before_id are still to be found
  before_id     TEXT,
  changes       TEXT, -- JSON
  changed_files BIGINT,
  UNIQUE (sandbox_id, ordinal)
);
CREATE INDEX steps_due ON steps (sandbox_id) WHERE due;
CREATE INDEX steps_comparing ON steps (sandbox_id, ordinal) WHERE comparing;

CREATE TABLE step_hosts (
  step_id TEXT NOT NULL REFERENCES steps (id) ON DELETE CASCADE,
  host    TEXT NOT NULL,
  port    INTEGER NOT NULL,
  allowed BOOLEAN NOT NULL,
  PRIMARY KEY (step_id, host, port, allowed)
);

-- The name behind each synthetic address that a sandbox's DNS has given out.
CREATE TABLE egress_names (
  sandbox_id TEXT NOT NULL REFERENCES sandboxes (id) ON DELETE CASCADE,
  number     INTEGER NOT NULL,
  name       TEXT NOT NULL,
  PRIMARY KEY (sandbox_id, number),
  UNIQUE (sandbox_id, name)
);

CREATE TABLE processes (
  id            TEXT PRIMARY KEY,
  sandbox_id    TEXT NOT NULL REFERENCES sandboxes (id) ON DELETE CASCADE,
  step_id       TEXT NOT NULL UNIQUE,
  ordinal       BIGINT NOT NULL,
  command       TEXT NOT NULL,
  background    BOOLEAN NOT NULL,
  tethered      BOOLEAN NOT NULL DEFAULT FALSE, -- needs the server that started it
  status        TEXT NOT NULL,
  reason        TEXT,
  exit_code     INTEGER,
  memory_kill   BOOLEAN NOT NULL DEFAULT FALSE,
  drained       BOOLEAN NOT NULL DEFAULT FALSE, -- no more output can come
  started_at    BIGINT NOT NULL,
  finished_at   BIGINT,
  stdout_end    BIGINT NOT NULL DEFAULT 0,
  stderr_end    BIGINT NOT NULL DEFAULT 0,
  log_bytes     BIGINT NOT NULL DEFAULT 0,
  UNIQUE (sandbox_id, ordinal)
);
CREATE INDEX processes_undrained ON processes (sandbox_id) WHERE NOT drained;

CREATE TABLE output (
  process_id   TEXT NOT NULL REFERENCES processes (id) ON DELETE CASCADE,
  stream       TEXT NOT NULL,
  start_offset BIGINT NOT NULL,
  end_offset   BIGINT NOT NULL,
  arrival      BIGINT NOT NULL, -- orders the chunks of both streams
  bytes        BYTEA NOT NULL,
  PRIMARY KEY (process_id, stream, end_offset)
);
