"""The tables of a study's database, in each format."""

FORMAT = 3

SCHEMA = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE arms (name TEXT PRIMARY KEY, design TEXT NOT NULL)",
    """CREATE TABLE known (
        task TEXT NOT NULL,
        role TEXT NOT NULL CHECK (role IN ('gold', 'practice', 'correction')),
        label TEXT NOT NULL,
        PRIMARY KEY (role, task))""",
    "CREATE TABLE contents (task TEXT PRIMARY KEY, content TEXT NOT NULL)",
    """CREATE TABLE workers (
        name TEXT PRIMARY KEY,
        arm TEXT NOT NULL REFERENCES arms,
        source TEXT NOT NULL,
        assignment TEXT NOT NULL DEFAULT '',
        stage TEXT NOT NULL,
        practised INTEGER NOT NULL DEFAULT 0,
        failed_checks INTEGER NOT NULL DEFAULT 0,
        sitting INTEGER NOT NULL DEFAULT 1,
        joined REAL NOT NULL,
        seen REAL NOT NULL)""",
    "CREATE INDEX workers_by_arm ON workers (arm, stage)",
    """CREATE TABLE answers (
        id INTEGER PRIMARY KEY,
        worker TEXT NOT NULL REFERENCES workers,
        arm TEXT NOT NULL,
        task TEXT NOT NULL,
        status TEXT NOT NULL CHECK (status IN ('answered', 'skipped', 'broken', 'late')),
        label TEXT,
        percents TEXT,
        seconds REAL,
        at REAL NOT NULL,
        UNIQUE (worker, task))""",
    "CREATE INDEX answers_by_task ON answers (task, arm)",
    """CREATE TABLE slots (
        worker TEXT NOT NULL REFERENCES workers,
        place INTEGER NOT NULL,
        sitting INTEGER NOT NULL,
        ticket TEXT NOT NULL UNIQUE,
        task TEXT NOT NULL,
        gold INTEGER NOT NULL,
        state TEXT NOT NULL CHECK (state IN ('held', 'lapsed', 'done')),
        PRIMARY KEY (worker, place)) WITHOUT ROWID""",
    "CREATE INDEX held_slots ON slots (task) WHERE state = 'held'",
)
# SCHEMA is format 1. A new database is made in it, and then brought up to date like any other.
MIGRATIONS = {
    2: (
        "ALTER TABLE workers ADD COLUMN language TEXT NOT NULL DEFAULT 'en'",
        "ALTER TABLE workers ADD COLUMN cut_short TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE slots ADD COLUMN browser TEXT NOT NULL DEFAULT ''",
    ),
    3: (
        # With several questions, their designs are here, and the one arm's design is null.
        "CREATE TABLE questions (name TEXT PRIMARY KEY, design TEXT NOT NULL)",
        """CREATE TABLE known_by_question (
            task TEXT NOT NULL,
            role TEXT NOT NULL CHECK (role IN ('gold', 'practice', 'correction')),
            label TEXT NOT NULL,
            question TEXT NOT NULL DEFAULT '',
            PRIMARY KEY (role, task, question))""",
        "INSERT INTO known_by_question SELECT task, role, label, '' FROM known",
        "DROP TABLE known",
        "ALTER TABLE known_by_question RENAME TO known",
        # JSON, in place of `label` and `percents`: {question: [label, percents]}
        "ALTER TABLE answers ADD COLUMN by_question TEXT",
        "ALTER TABLE answers ADD COLUMN swapped INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE contents ADD COLUMN systems TEXT NOT NULL DEFAULT '{}'",
        # JSON: the questions whose answers earn a bonus
        "ALTER TABLE slots ADD COLUMN checked TEXT NOT NULL DEFAULT '[]'",
        "CREATE INDEX slots_by_task ON slots (worker, task)",
        # A sitting from an earlier format has no terms, and is paid as it was then.
        """CREATE TABLE sittings (
            worker TEXT NOT NULL REFERENCES workers,
            number INTEGER NOT NULL,
            assignment TEXT NOT NULL,
            terms TEXT NOT NULL,
            spare INTEGER NOT NULL,
            ending TEXT NOT NULL,
            holding INTEGER NOT NULL,
            began REAL NOT NULL,
            active REAL NOT NULL,
            PRIMARY KEY (worker, number)) WITHOUT ROWID""",
        "CREATE INDEX holding_sittings ON sittings (active) WHERE holding",
        """INSERT INTO sittings
            SELECT name, number, coalesce(nullif(assignment, ''), name) || iif(number > 1, '/' || number, ''), '', 0,
                CASE WHEN number < sitting OR stage = 'finished' THEN 'completed'
                    WHEN stage = 'screened' THEN 'screened' ELSE '' END,
                number = sitting AND stage NOT IN ('finished', 'screened'), joined, seen
            FROM workers JOIN (
                SELECT worker, sitting AS number FROM slots
                UNION SELECT name, sitting FROM workers WHERE stage != 'annotating') ON worker = name""",
        # What an annotator in a notebook was promised, and the gold that goes with it.
        "CREATE TABLE promises (worker TEXT PRIMARY KEY REFERENCES workers, terms TEXT NOT NULL)",
        """CREATE TABLE promised (
            worker TEXT NOT NULL, task TEXT NOT NULL, checked TEXT NOT NULL, UNIQUE (worker, task))""",
        "CREATE TABLE blocks (worker TEXT PRIMARY KEY COLLATE NOCASE, by_hand INTEGER NOT NULL)",
        # Hashes of the ids that the platform lists, since their owners may never consent.
        "CREATE TABLE listed (digest TEXT PRIMARY KEY) WITHOUT ROWID",
        # Items whose answers or holds were changed from outside, for a running server to count again.
        "CREATE TABLE stale (arm TEXT NOT NULL, task TEXT NOT NULL, PRIMARY KEY (arm, task)) WITHOUT ROWID",
    ),
}
