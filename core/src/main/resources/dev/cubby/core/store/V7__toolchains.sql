-- Images made by adding one toolchain to another image. A row keeps its image from the collector.
CREATE TABLE toolchains (
  project_id   TEXT NOT NULL REFERENCES projects (id),
  key          TEXT NOT NULL, -- of the image below and the recipe's text
  name         TEXT NOT NULL, -- the image's, such as slim+go+java
  image        TEXT NOT NULL, -- JSON
  image_digest TEXT NOT NULL,
  built_at     BIGINT NOT NULL,
  PRIMARY KEY (project_id, key)
);
