"""How stores and exports of earlier formats become those of the current one."""

from typing import Any

# Append only: a file's format version is the number of these that it has been through.
MIGRATIONS = (
    """
    CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, owner TEXT NOT NULL,
        created REAL NOT NULL, imported INTEGER NOT NULL, settings TEXT NOT NULL,
        variants TEXT NOT NULL, model TEXT NOT NULL, total INTEGER NOT NULL,
        done INTEGER NOT NULL DEFAULT 0, revision INTEGER NOT NULL DEFAULT 0,
        problem TEXT NOT NULL DEFAULT '', activity TEXT NOT NULL DEFAULT '',
        stop_asked INTEGER NOT NULL DEFAULT 0, pace_key TEXT NOT NULL DEFAULT '',
        timed_work REAL NOT NULL DEFAULT 0, timed_seconds REAL NOT NULL DEFAULT 0, work_left REAL,
        UNIQUE (owner, name)
    );
    CREATE TABLE graphs (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, id INTEGER NOT NULL,
        name TEXT NOT NULL, nodes INTEGER NOT NULL, edges INTEGER NOT NULL, record BLOB NOT NULL,
        PRIMARY KEY (run, id)
    );
    CREATE TABLE questions (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, id INTEGER NOT NULL,
        graph INTEGER NOT NULL, task TEXT NOT NULL, evidence INTEGER NOT NULL,
        constant_score REAL NOT NULL, constant_exact INTEGER NOT NULL, fingerprint INTEGER NOT NULL,
        record BLOB NOT NULL, PRIMARY KEY (run, id)
    );
    CREATE TABLE trials (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, id INTEGER NOT NULL,
        status TEXT NOT NULL, score REAL, exact INTEGER, answer_retrieved INTEGER NOT NULL,
        evidence_retrieved REAL, position REAL, region TEXT, prompt_tokens INTEGER,
        cached_tokens INTEGER, reply_tokens INTEGER, steps INTEGER NOT NULL,
        recorded INTEGER NOT NULL, PRIMARY KEY (run, id)
    ) WITHOUT ROWID;
    CREATE INDEX failures ON trials (run, status) WHERE status = 'error';
    CREATE TABLE texts (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, hash BLOB NOT NULL,
        body BLOB NOT NULL, PRIMARY KEY (run, hash)
    );
    CREATE TABLE details (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, id INTEGER NOT NULL,
        description BLOB NOT NULL, edge_order BLOB NOT NULL, record BLOB NOT NULL,
        PRIMARY KEY (run, id)
    );
    CREATE TABLE remarks (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, id INTEGER NOT NULL,
        note TEXT NOT NULL DEFAULT '', tag TEXT NOT NULL DEFAULT '', diagnosis TEXT,
        PRIMARY KEY (run, id)
    )
    """,
    """
    CREATE TABLE lookups (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, id INTEGER NOT NULL,
        score REAL NOT NULL, exact INTEGER NOT NULL, PRIMARY KEY (run, id)
    ) WITHOUT ROWID
    """,
    """
    ALTER TABLE runs ADD COLUMN expires REAL;
    CREATE TABLE visitor_remarks (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, id INTEGER NOT NULL,
        visitor TEXT NOT NULL, note TEXT, tag TEXT, diagnosis TEXT, PRIMARY KEY (run, visitor, id)
    )
    """,
    # The columns pace_key, timed_work and timed_seconds of `runs` are unused from here on. They
    # stay because SQLite before 3.35 cannot drop a column.
    """
    UPDATE runs SET settings = settings_of_format_4(settings), work_left = NULL;
    ALTER TABLE runs RENAME COLUMN work_left TO seconds_left;
    ALTER TABLE questions RENAME TO samples;
    ALTER TABLE trials ADD COLUMN sample INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE trials ADD COLUMN variant INTEGER NOT NULL DEFAULT 0;
    UPDATE trials SET (sample, variant) = (
        SELECT trials.id / json_array_length(variants), trials.id % json_array_length(variants)
        FROM runs WHERE runs.id = trials.run
    );
    ALTER TABLE trials ADD COLUMN restated INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE remarks ADD COLUMN overruled TEXT NOT NULL DEFAULT '';
    ALTER TABLE visitor_remarks ADD COLUMN overruled TEXT;
    CREATE INDEX too_long ON trials (run, status) WHERE status = 'too_long'
    """,
)


def settings_of_format_4(old: dict[str, Any]) -> dict[str, Any]:
    """Up to format 3, one set of fields described every kind of run. Now its source has its own."""

    def fields(*names: str) -> dict[str, Any]:
        return {name: old[name] for name in names if name in old}

    dealt = fields("graphs", "tasks", "questions", "seed")
    if probe := old.get("probe"):
        asks = probe.get("kind") or "weight"
        source = probe | fields("seed", "own_graph") | {"kind": "probe", "asks": asks}
    elif old.get("own_questions"):
        source = {"kind": "given", "count": old["questions"], "tasks": old["tasks"]}
    elif old.get("own_graph"):
        source = dealt | {"kind": "own_graphs", "fingerprint": old["own_graph"]}
    else:
        source = dealt | fields("sizes") | {"kind": "graphsqa"}
    return {"source": source} | fields("methods", "sweeps", "encodings", "own_methods", "tuning")
