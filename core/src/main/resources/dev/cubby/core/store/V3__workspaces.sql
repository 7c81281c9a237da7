CREATE TABLE workspaces (
  id           TEXT PRIMARY KEY,
  project_id   TEXT NOT NULL REFERENCES projects (id),
  name         TEXT,
  state        TEXT NOT NULL DEFAULT 'PRESENT', -- only then can a sandbox claim it
  held_by      TEXT UNIQUE, -- the unfinished sandbox that has it
  disk_id      TEXT UNIQUE, -- once there is a disk; while restoring, the one being made
  blob_id      TEXT UNIQUE, -- its archive; while archiving, the one being written
  blob_sha256  TEXT,
  bytes        BIGINT, -- of its archive, or of its disk if measured since its release
  image        TEXT, -- JSON; set with the first disk, and kept while it is archived
  image_digest TEXT,
  mover        TEXT, -- the server that is archiving or restoring it
  move         BIGINT NOT NULL DEFAULT 0, -- counts those attempts, so a stale one changes nothing
  failure      TEXT, -- JSON: why the last one failed
  failed_at    BIGINT,
  left_out     TEXT, -- what its archive could not hold
  created_at   BIGINT NOT NULL,
  released_at  BIGINT NOT NULL, -- when a sandbox last let go of it
  UNIQUE (project_id, name)
);

-- Disks and blobs that were a workspace's, until they are gone for certain.
CREATE TABLE workspace_litter (
  id         TEXT PRIMARY KEY,
  settles_at BIGINT NOT NULL -- until then, work that was given up may still make it
);
