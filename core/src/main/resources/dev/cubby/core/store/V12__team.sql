CREATE TABLE secrets (
  project_id  TEXT NOT NULL REFERENCES projects (id),
  folded_name TEXT NOT NULL,
  name        TEXT NOT NULL,
  sealed      BYTEA NOT NULL,
  hosts       TEXT NOT NULL, -- JSON; with any, sandboxes get only the placeholder
  placeholder TEXT NOT NULL,
  masked      BOOLEAN NOT NULL,
  updated_at  BIGINT NOT NULL,
  updated_by  TEXT NOT NULL,
  PRIMARY KEY (project_id, folded_name)
);
ALTER TABLE projects ADD COLUMN secrets_version BIGINT NOT NULL DEFAULT 0;

CREATE TABLE sandbox_secrets (
  sandbox_id  TEXT NOT NULL REFERENCES sandboxes (id) ON DELETE CASCADE,
  folded_name TEXT NOT NULL,
  PRIMARY KEY (sandbox_id, folded_name)
);

-- A replaced or deleted value, kept for masking while a sandbox that may hold it is unfinished.
CREATE TABLE retired_secrets (
  project_id  TEXT NOT NULL REFERENCES projects (id),
  folded_name TEXT NOT NULL,
  sealed      BYTEA NOT NULL,
  retired_at  BIGINT NOT NULL
);

ALTER TABLE projects ADD COLUMN egress TEXT; -- JSON
ALTER TABLE sandboxes ADD COLUMN egress TEXT; -- JSON
ALTER TABLE step_hosts ADD COLUMN reason TEXT;
ALTER TABLE processes ADD COLUMN refusal TEXT; -- what the gateway refused a command that then failed

-- Use is counted in weight (hundredths of size 1) times milliseconds.
ALTER TABLE sandboxes ADD COLUMN weight BIGINT NOT NULL DEFAULT 100;
ALTER TABLE sandboxes ADD COLUMN starved BOOLEAN NOT NULL DEFAULT FALSE; -- parked for lack of credits
ALTER TABLE forgotten_usage ADD COLUMN used BIGINT NOT NULL DEFAULT 0;

CREATE TABLE credits (
  project_id TEXT PRIMARY KEY REFERENCES projects (id),
  used       BIGINT NOT NULL DEFAULT 0, -- by stretches of running that have ended
  granted    BIGINT, -- null for unlimited
  recover_by BIGINT, -- set while it has run out
  max_active INTEGER
);

CREATE TABLE audit (
  id         TEXT PRIMARY KEY,
  number     BIGINT NOT NULL, -- rises, though two servers may take the same
  taken_at   BIGINT NOT NULL,
  project_id TEXT, -- null for what concerns no one project
  actor      TEXT NOT NULL,
  actor_id   TEXT,
  action     TEXT NOT NULL,
  subject    TEXT,
  detail     TEXT
);
CREATE INDEX audit_in_order ON audit (number, id);
CREATE INDEX audit_by_project ON audit (project_id, number);
CREATE INDEX audit_by_age ON audit (taken_at);

CREATE TABLE oauth_clients (
  id            TEXT PRIMARY KEY,
  name          TEXT NOT NULL,
  redirect_uris TEXT NOT NULL, -- JSON
  secret_hash   TEXT,
  approved      BOOLEAN NOT NULL DEFAULT FALSE, -- by some member, at some time
  created_at    BIGINT NOT NULL
);
CREATE INDEX oauth_clients_by_age ON oauth_clients (approved, created_at);

-- Its id stands where a key's would.
CREATE TABLE grants (
  id            TEXT PRIMARY KEY,
  membership_id TEXT NOT NULL REFERENCES memberships (id) ON DELETE CASCADE,
  client_id     TEXT NOT NULL,
  client_name   TEXT NOT NULL,
  scope         TEXT NOT NULL,
  audience      TEXT NOT NULL, -- a path; empty for the whole server
  redirect_uri  TEXT NOT NULL,
  challenge     TEXT NOT NULL,
  code_hash     TEXT NOT NULL UNIQUE,
  family_hash   TEXT UNIQUE, -- null until the code is redeemed
  refresh_salt  TEXT,
  created_at    BIGINT NOT NULL,
  refreshed_at  BIGINT NOT NULL,
  expires_at    BIGINT NOT NULL
);
CREATE INDEX grants_by_membership ON grants (membership_id);

-- The refresh tokens that were replaced last.
CREATE TABLE spent_tokens (
  secret_hash TEXT PRIMARY KEY,
  grant_id    TEXT NOT NULL REFERENCES grants (id) ON DELETE CASCADE,
  spent_at    BIGINT NOT NULL
);
CREATE INDEX spent_tokens_by_grant ON spent_tokens (grant_id, spent_at);

CREATE TABLE access_tokens (
  secret_hash TEXT PRIMARY KEY,
  grant_id    TEXT NOT NULL REFERENCES grants (id) ON DELETE CASCADE,
  scope       TEXT NOT NULL,
  audience    TEXT NOT NULL,
  expires_at  BIGINT NOT NULL
);
CREATE INDEX access_tokens_by_grant ON access_tokens (grant_id, expires_at);
