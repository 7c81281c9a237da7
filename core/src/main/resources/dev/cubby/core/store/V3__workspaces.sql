CREATE TABLE workspaces (
  id           TEXT PRIMARY KEY,
  project_id   TEXT NOT NULL REFERENCES projects (id),
  name         TEXT,
  state        TEXT NOT NULL DEFAULT 'PRESENT', -- only then can a sandbox claim it
  held_by      TEXT UNIQUE, -- the unfinished sandbox that has it
  disk_id      TEXT UNIQUE, -- once there is a disk
  image        TEXT, -- JSON; set with the first disk
  image_digest TEXT,
  created_at   BIGINT NOT NULL,
  released_at  BIGINT NOT NULL, -- when a sandbox last let go of it
  UNIQUE (project_id, name)
);
