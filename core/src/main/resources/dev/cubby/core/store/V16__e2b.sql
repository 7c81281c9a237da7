-- What E2B's SDKs know of a sandbox, beyond what every sandbox has.
CREATE TABLE e2b_sandboxes (
  id            TEXT PRIMARY KEY, -- unguessable, since it opens the sandbox's ports
  sandbox_id    TEXT NOT NULL UNIQUE REFERENCES sandboxes (id) ON DELETE CASCADE,
  blueprint     TEXT NOT NULL, -- JSON
  metadata      TEXT NOT NULL, -- JSON
  on_timeout    TEXT NOT NULL,
  auto_resume   BOOLEAN NOT NULL,
  network       TEXT NOT NULL, -- JSON, as it was asked for
  timeout_ms    BIGINT NOT NULL, -- the first one
  end_at        BIGINT NOT NULL,
  paused        BOOLEAN NOT NULL DEFAULT FALSE,
  startup_boot  TEXT NOT NULL DEFAULT '', -- the guest_token_hash for which the start command was run
  startup_until BIGINT NOT NULL DEFAULT 0 -- until when calls wait for it to be ready
);

-- Who has been given a sandbox's tokens, which are worked out from this.
CREATE TABLE e2b_holders (
  e2b_id TEXT NOT NULL REFERENCES e2b_sandboxes (id) ON DELETE CASCADE,
  holder TEXT NOT NULL,
  caller TEXT NOT NULL, -- JSON
  PRIMARY KEY (e2b_id, holder)
);

CREATE TABLE e2b_commands (
  process_id TEXT PRIMARY KEY REFERENCES processes (id) ON DELETE CASCADE,
  e2b_id     TEXT NOT NULL REFERENCES e2b_sandboxes (id) ON DELETE CASCADE,
  pid        INTEGER NOT NULL,
  launch     TEXT NOT NULL -- JSON
);
CREATE INDEX e2b_commands_by_sandbox ON e2b_commands (e2b_id);

CREATE TABLE e2b_samples (
  e2b_id       TEXT NOT NULL REFERENCES e2b_sandboxes (id) ON DELETE CASCADE,
  taken_at     BIGINT NOT NULL,
  cpu_ms       BIGINT NOT NULL, -- since its processes began
  memory_bytes BIGINT NOT NULL,
  disk_bytes   BIGINT NOT NULL,
  PRIMARY KEY (e2b_id, taken_at)
);
