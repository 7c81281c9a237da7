-- What the worker keeps in folders, the runtime for Kubernetes keeps here and in the blob store.

CREATE TABLE cluster_facts (
  name     TEXT PRIMARY KEY,
  fact     TEXT NOT NULL,
  noted_at BIGINT NOT NULL
);

-- Recorded before it is written. It is deleted once it is no layer and nobody is writing it.
CREATE TABLE layer_blobs (
  id            TEXT PRIMARY KEY,
  writing_until BIGINT NOT NULL
);

-- The foreign keys keep a layer from being collected while a reference to it is being copied.
CREATE TABLE layers (
  id    TEXT PRIMARY KEY REFERENCES layer_blobs (id),
  layer TEXT NOT NULL
);

CREATE TABLE kept_images (
  digest   TEXT PRIMARY KEY,
  image    TEXT NOT NULL,
  pinned   BOOLEAN NOT NULL, -- a guest's, which no project knows of
  added_at BIGINT NOT NULL
);

CREATE TABLE kept_image_layers (
  image_digest TEXT NOT NULL REFERENCES kept_images (digest) ON DELETE CASCADE,
  layer_id     TEXT NOT NULL REFERENCES layers (id),
  PRIMARY KEY (layer_id, image_digest)
);

CREATE TABLE built_in_images (
  name         TEXT PRIMARY KEY,
  recipe       TEXT NOT NULL,
  image_digest TEXT NOT NULL REFERENCES kept_images (digest),
  image        TEXT NOT NULL
);

CREATE TABLE kept_disks (
  id           TEXT PRIMARY KEY,
  image_digest TEXT NOT NULL REFERENCES kept_images (digest),
  layer_id     TEXT REFERENCES layers (id), -- none while it is empty
  saved_as     TEXT                         -- a snapshot with the same layer
);
CREATE INDEX kept_disks_by_layer ON kept_disks (layer_id);

CREATE TABLE kept_snapshots (
  id           TEXT PRIMARY KEY,
  image_digest TEXT NOT NULL REFERENCES kept_images (digest),
  layer_id     TEXT REFERENCES layers (id)
);
CREATE INDEX kept_snapshots_by_layer ON kept_snapshots (layer_id);

-- Recorded before it is created, and forgotten before it is deleted.
CREATE TABLE pods (
  name         TEXT PRIMARY KEY,
  state        TEXT NOT NULL,
  image_digest TEXT NOT NULL REFERENCES kept_images (digest),
  limits       TEXT NOT NULL,
  shape        TEXT NOT NULL, -- equal for pods of which either would do
  sandbox_id   TEXT UNIQUE,
  epoch        BIGINT,
  disk_id      TEXT,
  address      TEXT,
  loss         TEXT,
  unsaved_at   BIGINT, -- when it was halted, and its files could not be saved
  since        BIGINT NOT NULL
);
CREATE INDEX pods_by_disk ON pods (disk_id);
CREATE INDEX pods_lost ON pods (since) WHERE state = 'LOST';
CREATE INDEX pods_warm ON pods (since) WHERE state = 'WARM';
