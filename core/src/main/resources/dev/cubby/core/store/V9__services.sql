ALTER TABLE processes ADD COLUMN service TEXT; -- the service whose command it is

CREATE TABLE services (
  sandbox_id  TEXT NOT NULL REFERENCES sandboxes (id) ON DELETE CASCADE,
  name        TEXT NOT NULL,
  ordinal     BIGINT NOT NULL,
  spec        TEXT NOT NULL, -- JSON
  web         BOOLEAN NOT NULL,
  revision    BIGINT NOT NULL DEFAULT 0, -- rises whenever what it runs is to begin anew
  preview_key TEXT UNIQUE, -- not hashed, since status shows the URL
  linked_id   TEXT, -- the sandbox that answers, if that is another; may have been forgotten
  state       TEXT, -- only if Cubby runs it
  since       BIGINT NOT NULL DEFAULT 0,
  detail      TEXT,
  process_id  TEXT, -- the latest run of its command
  boot        TEXT NOT NULL DEFAULT '', -- the guest_token_hash for which state holds
  failures    BIGINT NOT NULL DEFAULT 0, -- in a row
  retry_at    BIGINT NOT NULL DEFAULT 0,
  PRIMARY KEY (sandbox_id, name)
);
CREATE INDEX services_by_link ON services (linked_id) WHERE linked_id IS NOT NULL;

-- A row outlasts its preview, so that the port that has been free for longest is given out next.
CREATE TABLE preview_ports (
  port        INTEGER PRIMARY KEY,
  preview_key TEXT NOT NULL UNIQUE,
  taken_at    BIGINT NOT NULL
);
INSERT INTO locks VALUES ('preview-ports', 0);

-- A version lasts for as long as its snapshot has a name.
CREATE TABLE versions (
  snapshot_id TEXT PRIMARY KEY REFERENCES snapshots (id) ON DELETE CASCADE,
  service     TEXT NOT NULL,
  label       TEXT NOT NULL,
  recipe      TEXT NOT NULL, -- JSON
  git_sha     TEXT
);

-- Sandboxes that Cubby started to run a version for another.
CREATE TABLE runners (
  sandbox_id TEXT PRIMARY KEY REFERENCES sandboxes (id) ON DELETE CASCADE
);

CREATE TABLE environments (
  project_id TEXT NOT NULL REFERENCES projects (id),
  name       TEXT NOT NULL,
  content    TEXT NOT NULL, -- JSON
  PRIMARY KEY (project_id, name)
);

CREATE TABLE sandbox_environments (
  sandbox_id TEXT PRIMARY KEY REFERENCES sandboxes (id) ON DELETE CASCADE,
  name       TEXT NOT NULL
);

CREATE TABLE devices (
  project_id TEXT NOT NULL REFERENCES projects (id),
  name       TEXT NOT NULL,
  platform   TEXT NOT NULL,
  address    TEXT NOT NULL UNIQUE,
  leased_by  TEXT, -- counts only while that sandbox is unfinished
  PRIMARY KEY (project_id, name)
);

-- Updating a project's row gives out numbers in the order in which entries are committed.
CREATE TABLE log_counts (
  project_id TEXT PRIMARY KEY REFERENCES projects (id),
  entries    BIGINT NOT NULL
);

CREATE TABLE log_entries (
  project_id  TEXT NOT NULL REFERENCES projects (id),
  number      BIGINT NOT NULL,
  sandbox_id  TEXT REFERENCES sandboxes (id) ON DELETE CASCADE,
  shelf       TEXT NOT NULL, -- the sandbox or else the project, whose room it takes
  end_offset  BIGINT NOT NULL, -- the bytes ever put on that shelf, up to this entry
  logged_at   BIGINT NOT NULL,
  level       TEXT NOT NULL,
  source      TEXT NOT NULL,
  service     TEXT,
  process_id  TEXT,
  message     TEXT NOT NULL,
  stack       TEXT,
  location    TEXT,
  url         TEXT,
  fingerprint TEXT, -- the same for errors of one kind
  PRIMARY KEY (project_id, number)
);
CREATE INDEX log_entries_by_shelf ON log_entries (shelf, end_offset);
CREATE INDEX log_entries_by_sandbox ON log_entries (sandbox_id, number);
CREATE INDEX log_errors ON log_entries (project_id, fingerprint) WHERE fingerprint IS NOT NULL;

-- Previewed pages that are open in someone's browser.
CREATE TABLE pages (
  id         TEXT PRIMARY KEY,
  sandbox_id TEXT NOT NULL REFERENCES sandboxes (id) ON DELETE CASCADE,
  holder     TEXT NOT NULL,
  opened_at  BIGINT NOT NULL,
  seen_at    BIGINT NOT NULL
);
CREATE INDEX pages_by_sandbox ON pages (sandbox_id, opened_at);

-- A row lasts while its caller waits.
CREATE TABLE scenes (
  id         TEXT PRIMARY KEY,
  sandbox_id TEXT NOT NULL REFERENCES sandboxes (id) ON DELETE CASCADE,
  page_id    TEXT NOT NULL,
  js         TEXT NOT NULL,
  sent       BOOLEAN NOT NULL DEFAULT FALSE,
  result     TEXT -- JSON
);
