-- What is needed to start a context's kernel, or to start it again. Its state is in the sandbox.
CREATE TABLE code_contexts (
  sandbox_id TEXT NOT NULL REFERENCES sandboxes (id) ON DELETE CASCADE,
  name       TEXT NOT NULL,
  language   TEXT NOT NULL,
  directory  TEXT NOT NULL,
  account    TEXT NOT NULL,
  has_state  BOOLEAN NOT NULL DEFAULT FALSE, -- whether a kernel of it may have run a cell
  created_at BIGINT NOT NULL,
  PRIMARY KEY (sandbox_id, name)
);

CREATE TABLE code_cells (
  process_id TEXT PRIMARY KEY REFERENCES processes (id) ON DELETE CASCADE,
  sandbox_id TEXT NOT NULL,
  context    TEXT NOT NULL,
  FOREIGN KEY (sandbox_id, context) REFERENCES code_contexts (sandbox_id, name) ON DELETE CASCADE
);
CREATE INDEX code_cells_by_context ON code_cells (sandbox_id, context);
