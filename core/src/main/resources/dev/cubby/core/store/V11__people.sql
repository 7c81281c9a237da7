ALTER TABLE projects ADD COLUMN turned_on BOOLEAN NOT NULL DEFAULT TRUE;
ALTER TABLE projects ADD COLUMN clearing BOOLEAN NOT NULL DEFAULT FALSE; -- turned off, and not yet empty
ALTER TABLE projects ADD COLUMN members_only_previews BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE projects ADD COLUMN webhook_url TEXT;
ALTER TABLE projects ADD COLUMN webhook_trusted BOOLEAN NOT NULL DEFAULT FALSE; -- an owner set it
ALTER TABLE projects ADD COLUMN webhook_problem TEXT;

ALTER TABLE sandboxes ADD COLUMN actor TEXT NOT NULL DEFAULT ''; -- who acted in it last

CREATE TABLE members (
  id            TEXT PRIMARY KEY,
  name          TEXT NOT NULL,
  folded_name   TEXT NOT NULL UNIQUE,
  password_hash TEXT NOT NULL,
  is_owner      BOOLEAN NOT NULL,
  created_at    BIGINT NOT NULL
);

-- Its id stands where a key's would, so what a member has signed ends with it.
CREATE TABLE memberships (
  id         TEXT PRIMARY KEY,
  project_id TEXT NOT NULL REFERENCES projects (id),
  member_id  TEXT NOT NULL REFERENCES members (id) ON DELETE CASCADE,
  scope      TEXT NOT NULL,
  UNIQUE (member_id, project_id)
);

CREATE TABLE sessions (
  secret_hash TEXT PRIMARY KEY,
  member_id   TEXT NOT NULL REFERENCES members (id) ON DELETE CASCADE,
  expires_at  BIGINT NOT NULL
);
CREATE INDEX sessions_by_member ON sessions (member_id, expires_at);

CREATE TABLE invitations (
  id          TEXT PRIMARY KEY,
  secret_hash TEXT NOT NULL UNIQUE,
  project_id  TEXT NOT NULL REFERENCES projects (id),
  scope       TEXT NOT NULL,
  member_id   TEXT REFERENCES members (id) ON DELETE CASCADE, -- whose password it sets
  maker_key   TEXT NOT NULL,
  maker_name  TEXT NOT NULL,
  expires_at  BIGINT NOT NULL
);

CREATE TABLE password_attempts (
  subject  TEXT PRIMARY KEY, -- the hash of a name or an address
  attempts BIGINT NOT NULL,
  ends_at  BIGINT NOT NULL
);

-- Lets one signed-in browser into one preview that is limited to members.
CREATE TABLE preview_passes (
  secret_hash   TEXT PRIMARY KEY,
  preview_key   TEXT NOT NULL,
  session_hash  TEXT NOT NULL REFERENCES sessions (secret_hash) ON DELETE CASCADE,
  membership_id TEXT NOT NULL REFERENCES memberships (id) ON DELETE CASCADE,
  expires_at    BIGINT NOT NULL
);
CREATE INDEX preview_passes_by_session ON preview_passes (session_hash, expires_at);

-- A second key to a preview, so that a reviewer never learns the lasting one.
CREATE TABLE guest_keys (
  preview_key TEXT PRIMARY KEY,
  sandbox_id  TEXT NOT NULL REFERENCES sandboxes (id) ON DELETE CASCADE,
  service     TEXT NOT NULL,
  expires_at  BIGINT NOT NULL,
  FOREIGN KEY (sandbox_id, service) REFERENCES services (sandbox_id, name) ON DELETE CASCADE
);
CREATE INDEX guest_keys_by_sandbox ON guest_keys (sandbox_id);

-- A review and its report outlive their sandbox's row.
CREATE TABLE reviews (
  id           TEXT PRIMARY KEY,
  project_id   TEXT NOT NULL REFERENCES projects (id),
  sandbox_id   TEXT NOT NULL,
  sandbox_name TEXT,
  status       TEXT NOT NULL,
  what         TEXT NOT NULL,
  service      TEXT, -- null if the screen was asked for
  guest_key    TEXT, -- null if it shows the screen
  asked_by     TEXT NOT NULL,
  asker_key    TEXT NOT NULL, -- the key, membership or grant with which its link ends
  conversation TEXT,
  created_at   BIGINT NOT NULL,
  expires_at   BIGINT NOT NULL
);
CREATE INDEX reviews_by_age ON reviews (project_id, created_at);
CREATE INDEX reviews_pending ON reviews (sandbox_id) WHERE status = 'PENDING';

CREATE TABLE reports (
  id              TEXT PRIMARY KEY,
  review_id       TEXT NOT NULL UNIQUE REFERENCES reviews (id) ON DELETE CASCADE,
  notes           TEXT,
  author          TEXT,
  signed_in       BOOLEAN NOT NULL,
  page_errors     TEXT NOT NULL, -- JSON
  created_at      BIGINT NOT NULL,
  claim_hash      TEXT,
  claimed_until   BIGINT NOT NULL DEFAULT 0,
  acknowledged_at BIGINT
);
CREATE INDEX reports_by_age ON reports (created_at, id);

CREATE TABLE report_screenshots (
  report_id TEXT NOT NULL REFERENCES reports (id) ON DELETE CASCADE,
  number    INTEGER NOT NULL,
  note      TEXT,
  type      TEXT NOT NULL,
  bytes     BIGINT NOT NULL,
  content   BYTEA NOT NULL,
  PRIMARY KEY (report_id, number)
);

CREATE TABLE takeovers (
  id             TEXT PRIMARY KEY,
  sandbox_id     TEXT NOT NULL REFERENCES sandboxes (id) ON DELETE CASCADE,
  status         TEXT NOT NULL,
  note           TEXT,
  asked_by       TEXT NOT NULL,
  message        TEXT,
  handed_back_by TEXT,
  latest         BOOLEAN NOT NULL DEFAULT TRUE, -- of its sandbox
  returned_after BIGINT, -- the ordinal of the sandbox's last step when a call last returned its end
  created_at     BIGINT NOT NULL
);
CREATE INDEX takeovers_by_sandbox ON takeovers (sandbox_id);
CREATE INDEX takeovers_waiting ON takeovers (sandbox_id) WHERE status = 'WAITING';

CREATE TABLE feedback (
  id         TEXT PRIMARY KEY,
  project_id TEXT NOT NULL REFERENCES projects (id),
  sandbox_id TEXT,
  sender     TEXT NOT NULL,
  message    TEXT NOT NULL,
  created_at BIGINT NOT NULL
);

-- What is still to be sent to a project's webhook.
CREATE TABLE announcements (
  id         TEXT PRIMARY KEY,
  project_id TEXT NOT NULL REFERENCES projects (id),
  content    TEXT NOT NULL, -- JSON
  attempts   BIGINT NOT NULL DEFAULT 0,
  due_at     BIGINT NOT NULL
);
