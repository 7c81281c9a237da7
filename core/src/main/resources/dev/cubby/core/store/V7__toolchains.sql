-- Images made by adding toolchains to a base image. A row keeps its image from the collector.
CREATE TABLE toolchains (
  project_id   TEXT NOT NULL REFERENCES projects (id),
  key          TEXT NOT NULL, -- of the base's digest and the recipes
  base_name    TEXT NOT NULL,
  base_digest  TEXT NOT NULL,
  recipes      TEXT NOT NULL, -- JSON: the digest of each one's text, by its name
  image        TEXT NOT NULL, -- JSON
  image_digest TEXT NOT NULL,
  PRIMARY KEY (project_id, key)
);

-- One attempt to build such an image, which all who want it wait for.
CREATE TABLE toolchain_attempts (
  id         TEXT PRIMARY KEY,
  project_id TEXT NOT NULL REFERENCES projects (id),
  key        TEXT NOT NULL,
  holder     TEXT NOT NULL, -- the server that makes it
  goal       TEXT NOT NULL, -- of its sandbox; unique, so a crash cannot lose that sandbox
  progress   TEXT NOT NULL,
  failure    TEXT, -- JSON
  ended_at   BIGINT
);
CREATE UNIQUE INDEX toolchain_attempts_open ON toolchain_attempts (project_id, key)
  WHERE ended_at IS NULL;
