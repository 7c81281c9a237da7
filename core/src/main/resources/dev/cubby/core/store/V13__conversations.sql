-- Only the conversations of stdio adapters, which send heartbeats.
CREATE TABLE conversations (
  project_id  TEXT NOT NULL REFERENCES projects (id),
  id          TEXT NOT NULL,
  alive_until BIGINT NOT NULL,
  PRIMARY KEY (project_id, id)
);
