-- Format 1. Times are seconds since 1970; lists and objects are JSON.

-- Each version of the study that was served, without its items. The last is in force.
CREATE TABLE revisions (
    id INTEGER PRIMARY KEY,
    settings TEXT NOT NULL,
    time REAL NOT NULL
);

-- study_id, owner_token and shared_token.
CREATE TABLE keys (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE items (id TEXT PRIMARY KEY, place INTEGER NOT NULL, content TEXT NOT NULL);

-- One output, or one set of outputs to compare.
CREATE TABLE tasks (
    id INTEGER PRIMARY KEY,
    item TEXT NOT NULL REFERENCES items ON DELETE CASCADE,
    systems TEXT NOT NULL,
    -- How many raters who count have answered it or hold it.
    taken INTEGER NOT NULL DEFAULT 0,
    -- Orders the tasks that are equally taken.
    lot INTEGER NOT NULL DEFAULT (random())
);
CREATE INDEX tasks_by_need ON tasks (taken, lot);
CREATE INDEX tasks_by_item ON tasks (item);

CREATE TABLE raters (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    token TEXT NOT NULL UNIQUE,
    -- Never sent: it decides where this rater's checks fall.
    secret TEXT NOT NULL,
    -- For those who came by the shared link: what their browser proves itself with.
    browser TEXT,
    -- The completion code, once it has been shown.
    code TEXT,
    -- Whether they have asked for more than an even share.
    eager INTEGER NOT NULL DEFAULT 0,
    -- The reason, while they are excluded.
    excluded TEXT
);

-- Every exclusion, and every undoing of one, which has no reason.
CREATE TABLE exclusions (
    id INTEGER PRIMARY KEY,
    rater INTEGER NOT NULL REFERENCES raters,
    reason TEXT,
    time REAL NOT NULL
);

-- What one rater was shown, exactly.
CREATE TABLE pages (
    id INTEGER PRIMARY KEY,
    -- Random. It is all that the browser knows the page by.
    key TEXT NOT NULL UNIQUE,
    rater INTEGER NOT NULL REFERENCES raters,
    -- From 1. NULL while the page is withdrawn from a rater who abandoned it.
    position INTEGER,
    task INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE,
    kind TEXT NOT NULL CHECK (kind IN ('ordinary', 'attention', 'degraded', 'repeat')),
    systems TEXT NOT NULL,
    texts TEXT NOT NULL,
    expected TEXT,
    state TEXT NOT NULL CHECK (state IN ('held', 'abandoned', 'answered')),
    shown REAL NOT NULL,
    UNIQUE (rater, position),
    UNIQUE (task, rater, kind)
);
CREATE INDEX pages_by_rater ON pages (rater, kind, position, task);
CREATE INDEX pages_held ON pages (shown) WHERE state = 'held';

-- Rows are only ever added. The last for a page counts, and the others are its history.
CREATE TABLE ratings (
    id INTEGER PRIMARY KEY,
    page INTEGER NOT NULL REFERENCES pages,
    -- Chosen by the browser, so that a rating that is sent again is known.
    request TEXT NOT NULL,
    revision INTEGER NOT NULL REFERENCES revisions,
    answer TEXT NOT NULL,
    comment TEXT NOT NULL,
    seconds REAL NOT NULL,
    time REAL NOT NULL,
    UNIQUE (page, request)
);
