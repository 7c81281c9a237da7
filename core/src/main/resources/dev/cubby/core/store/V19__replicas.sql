-- The server that drains a command. Another takes over once that one's lease has lapsed.
ALTER TABLE processes ADD COLUMN server TEXT NOT NULL DEFAULT '';

-- The token that a guest on the network asks of the server, encrypted.
ALTER TABLE sandboxes ADD COLUMN guest_pass TEXT;

-- Queued by the runtime, which has found no room for it, and not by Cubby's own admission.
ALTER TABLE sandboxes ADD COLUMN unplaced BOOLEAN NOT NULL DEFAULT FALSE;

CREATE INDEX sandboxes_by_holder ON sandboxes (holder, status) WHERE ended_at IS NULL;

CREATE TABLE watch_errands (
  id         TEXT PRIMARY KEY,
  sandbox_id TEXT NOT NULL REFERENCES sandboxes (id) ON DELETE CASCADE,
  errand     TEXT NOT NULL,
  server     TEXT, -- until that server has taken it
  answer     TEXT
);

-- Some server is about to translate its stack, and readers on any server wait a moment for that.
ALTER TABLE log_entries ADD COLUMN resolving BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX log_entries_resolving ON log_entries (project_id) WHERE resolving;
