CREATE TABLE templates (
  id         TEXT PRIMARY KEY,
  project_id TEXT NOT NULL REFERENCES projects (id),
  name       TEXT, -- a snapshot may have none
  UNIQUE (project_id, name)
);

CREATE TABLE template_builds (
  id          TEXT PRIMARY KEY,
  template_id TEXT NOT NULL REFERENCES templates (id) ON DELETE CASCADE,
  status      TEXT NOT NULL,
  terms       TEXT NOT NULL, -- JSON: the tags and the size that were asked for
  source      TEXT, -- the id by which E2B knows the sandbox, if this is a snapshot of one
  server      TEXT, -- that builds it
  builder_id  TEXT, -- the sandbox in which it does
  blueprint   TEXT, -- JSON, once it has a snapshot
  failure     TEXT, -- JSON
  created_at  BIGINT NOT NULL
);
CREATE INDEX template_builds_by_template ON template_builds (template_id);

CREATE TABLE template_tags (
  template_id TEXT NOT NULL REFERENCES templates (id) ON DELETE CASCADE,
  tag         TEXT NOT NULL,
  build_id    TEXT NOT NULL REFERENCES template_builds (id) ON DELETE CASCADE,
  created_at  BIGINT NOT NULL,
  PRIMARY KEY (template_id, tag)
);
CREATE INDEX template_tags_by_build ON template_tags (build_id);

CREATE TABLE template_logs (
  build_id TEXT NOT NULL REFERENCES template_builds (id) ON DELETE CASCADE,
  ordinal  INTEGER NOT NULL, -- from 0, with no gaps
  at       BIGINT NOT NULL,
  level    TEXT NOT NULL,
  message  TEXT NOT NULL,
  PRIMARY KEY (build_id, ordinal)
);

-- The steps that need not run again. The files of each are the named snapshot.
CREATE TABLE template_layers (
  project_id TEXT NOT NULL REFERENCES projects (id),
  snapshot   TEXT NOT NULL,
  stage      TEXT NOT NULL, -- JSON
  used_at    BIGINT NOT NULL,
  PRIMARY KEY (project_id, snapshot)
);

-- Archives for COPY steps.
CREATE TABLE template_files (
  blob_id    TEXT PRIMARY KEY,
  project_id TEXT NOT NULL REFERENCES projects (id),
  hash       TEXT NOT NULL, -- as its sender says
  state      TEXT NOT NULL,
  bytes      BIGINT NOT NULL DEFAULT 0,
  used_at    BIGINT NOT NULL
);
CREATE INDEX template_files_by_hash ON template_files (project_id, hash);
