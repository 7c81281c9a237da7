CREATE TABLE snapshots (
  id           TEXT PRIMARY KEY,
  project_id   TEXT NOT NULL REFERENCES projects (id),
  name         TEXT, -- keeps it beyond its sandbox
  kind         TEXT NOT NULL,
  state        TEXT NOT NULL,
  sandbox_id   TEXT, -- may have been forgotten
  step_id      TEXT,
  ordinal      BIGINT NOT NULL, -- orders one sandbox's snapshots
  image        TEXT NOT NULL, -- JSON
  image_digest TEXT NOT NULL,
  disk_id      TEXT, -- while it is being taken
  left_epoch   BIGINT, -- if its sandbox has left that disk: the last epoch in which it ran there
  taker        TEXT NOT NULL, -- the server that began it
  bytes        BIGINT, -- all its files; measured once it has a name
  held_bytes   BIGINT NOT NULL DEFAULT 0, -- what it holds and the next one does not
  settles_at   BIGINT NOT NULL DEFAULT 0, -- until then, a copy that was given up may still appear
  created_at   BIGINT NOT NULL,
  UNIQUE (project_id, name)
);
CREATE INDEX snapshots_by_sandbox ON snapshots (sandbox_id, ordinal);
CREATE INDEX snapshots_by_image ON snapshots (image_digest);
CREATE INDEX snapshots_by_disk ON snapshots (disk_id) WHERE disk_id IS NOT NULL;

-- Disks that a rewind has replaced, so that the reconciler knows them as Cubby's to delete.
CREATE TABLE left_disks (
  id         TEXT PRIMARY KEY,
  sandbox_id TEXT NOT NULL REFERENCES sandboxes (id) ON DELETE CASCADE
);
