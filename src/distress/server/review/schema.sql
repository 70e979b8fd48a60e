CREATE TABLE phrases (lines TEXT NOT NULL);

CREATE TABLE batches (id INTEGER PRIMARY KEY AUTOINCREMENT, facts TEXT NOT NULL);

-- Narrow, so that sorting and counting 100,000 posts reads little. Lists and answers are JSON.
CREATE TABLE posts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    batch INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE,
    row INTEGER NOT NULL,
    key BLOB NOT NULL,
    status TEXT NOT NULL,
    pinned INTEGER NOT NULL,
    flagged INTEGER NOT NULL,
    worry REAL NOT NULL,
    scores TEXT NOT NULL,
    flags TEXT NOT NULL,
    answer TEXT NOT NULL,
    decision TEXT NOT NULL,
    version INTEGER NOT NULL
);
CREATE UNIQUE INDEX posts_in_order ON posts (batch, row);
CREATE INDEX posts_by_kind ON posts (batch, decision, status, pinned, flagged);
CREATE INDEX posts_by_key ON posts (key);

CREATE TABLE texts (
    post INTEGER PRIMARY KEY REFERENCES posts ON DELETE CASCADE,
    details TEXT NOT NULL,
    text TEXT NOT NULL
);

-- The text and details without case or accents, which SQLite cannot ignore beyond ASCII.
CREATE TABLE searched (post INTEGER PRIMARY KEY REFERENCES posts ON DELETE CASCADE, folded TEXT NOT NULL);

-- The input's columns and the scores as Parquet, so that the export keeps their types.
CREATE TABLE chunks (
    batch INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE,
    first_row INTEGER NOT NULL,
    parquet BLOB NOT NULL,
    PRIMARY KEY (batch, first_row)
);
