-- The programs that start a conversation's next turn when a report arrives.
CREATE TABLE supervisors (
  project_id     TEXT NOT NULL REFERENCES projects (id),
  conversation   TEXT NOT NULL,
  provider       TEXT NOT NULL,
  native_id      TEXT,
  accepts_guests BOOLEAN NOT NULL,
  state          TEXT NOT NULL,
  turn           INTEGER NOT NULL,
  heard_at       BIGINT NOT NULL,
  PRIMARY KEY (project_id, conversation)
);

CREATE INDEX reviews_by_conversation ON reviews (project_id, conversation);

ALTER TABLE reports ADD COLUMN approved_by TEXT;
ALTER TABLE reports ADD COLUMN delivery TEXT;
ALTER TABLE reports ADD COLUMN read_in_turn INTEGER;
