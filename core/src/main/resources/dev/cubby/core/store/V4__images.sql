-- A project's names for images. The machine keeps the images themselves, by digest.
CREATE TABLE images (
  project_id      TEXT NOT NULL REFERENCES projects (id),
  name            TEXT NOT NULL,
  image           TEXT NOT NULL, -- JSON
  image_digest    TEXT NOT NULL,
  registry_digest TEXT, -- of the manifest, if it was pulled
  bytes           BIGINT NOT NULL,
  created_at      BIGINT NOT NULL,
  PRIMARY KEY (project_id, name)
);

CREATE TABLE image_pulls (
  id          TEXT PRIMARY KEY,
  project_id  TEXT NOT NULL REFERENCES projects (id),
  name        TEXT NOT NULL,
  holder      TEXT NOT NULL, -- the server that does the work
  done_bytes  BIGINT NOT NULL DEFAULT 0,
  total_bytes BIGINT, -- once the manifest has been read
  result      TEXT, -- JSON: the image
  failure     TEXT, -- JSON
  ended_at    BIGINT
);
CREATE UNIQUE INDEX image_pulls_running ON image_pulls (project_id, name) WHERE ended_at IS NULL;
