-- The sandbox in which a project's agent lives, or last lived.
CREATE TABLE agent_sandboxes (
  project_id TEXT PRIMARY KEY REFERENCES projects (id),
  sandbox_id TEXT NOT NULL UNIQUE REFERENCES sandboxes (id) ON DELETE CASCADE
);

-- The executions that are an agent's turns, or commands in a copy of its files.
CREATE TABLE prompts (
  id          TEXT PRIMARY KEY REFERENCES executions (id) ON DELETE CASCADE,
  project_id  TEXT NOT NULL REFERENCES projects (id),
  sandbox_id  TEXT NOT NULL,
  ordinal     BIGINT NOT NULL, -- the order of a project's turns
  excerpt     TEXT, -- null for a command
  key_id      TEXT NOT NULL, -- the caller's key, membership or grant
  created     BOOLEAN NOT NULL, -- its sandbox was started for it
  restored    BOOLEAN NOT NULL, -- from the snapshot
  snapshot_id TEXT, -- taken after it; may have been deleted
  UNIQUE (project_id, ordinal)
);

-- Tokens with which one execution acts for its caller.
CREATE TABLE lent_tokens (
  secret_hash  TEXT PRIMARY KEY,
  execution_id TEXT NOT NULL UNIQUE REFERENCES executions (id) ON DELETE CASCADE,
  project_id   TEXT NOT NULL,
  sandbox_id   TEXT NOT NULL,
  key_id       TEXT NOT NULL,
  sealed       BYTEA NOT NULL, -- so that output can be masked
  expires_at   BIGINT NOT NULL
);
