"""A run's trials as one table."""

from typing import TYPE_CHECKING, get_args

import numpy as np

from graphinsight_core.errors import STATUSES, UNSCORED
from graphinsight_core.store.records import RULINGS
from graphinsight_core.store.runs import Run, cached_by_run, read_remarks
from graphinsight_core.tasks.table import RUN_TASKS
from graphinsight_core.tasks.task import Level

if TYPE_CHECKING:
    from pandas import DataFrame

EVIDENCE_REGIONS = ("head", "middle", "tail", "spread")
_FRACTIONS = ("score", "exact", "evidence_retrieved", "position")
_TOKENS = ("prompt_tokens", "cached_tokens", "reply_tokens")


def trial_table(run: Run) -> "DataFrame":
    """A row for each stored trial, indexed by trial id, cached until the run changes.

    A trial's id is the same after a retry, an export and an import. The columns:

    trial, question, graph      ids within the run; `question` is the number of the sample
    graph_name, nodes, edges
    task, level                 categories
    method                      a category of keys for `find_method`, in the run's order
    variant                     the place in `run.variants` of its method and settings
    alpha, beta, gamma, swept   swept is True where the settings is a sweep's, not the run's own
    status                      a category: ok, unreadable, cut_off, too_long, error
    score, exact                floats (exact is 0 or 1); NaN where too long or failed
    overruled                   right, wrong or unscored, if a person has graded it; else empty.
                                The score and exact are then theirs, and the status is ok.
    restated                    bool: the model restated an answer that could not be read
    answer_retrieved            bool
    evidence, whole_graph       how many edges decide the answer, and whether that is all of them
    evidence_retrieved          the share of them that was retrieved, at any step
    position                    their mean position in the description, 0 to 1
    region                      head, middle or tail if all are there, else spread
                                (these three are NaN where there is no evidence)
    prompt_tokens, cached_tokens, reply_tokens   over all steps; NaN if the model did not count
    steps                       how many prompts were sent
    recorded                    when, in UTC
    constant_score, constant_exact   what its task's best constant answer gets on its question
    fingerprint                 equal for one question on one graph, in any run
    """
    return _table(run).copy(deep=False)


def _coded(column: str, names: tuple[str, ...]) -> str:
    cases = " ".join(f"WHEN '{name}' THEN {code}" for code, name in enumerate(names))
    return f"CASE {column} {cases} ELSE -1 END"


@cached_by_run(8)
def _table(run: Run) -> "DataFrame":
    import pandas as pd  # slow to import, and most commands and pages need no table

    variants, settings = run.variants, run.settings.method_settings
    # Numbers alone go from SQLite to an array several times faster than mixed rows do.
    columns = {"trial": "id", "status": _coded("status", STATUSES)}
    columns |= {"region": _coded("region", EVIDENCE_REGIONS)}
    columns |= {name: name for name in (*_FRACTIONS, *_TOKENS, "answer_retrieved", "steps")}
    columns |= {name: name for name in ("recorded", "sample", "variant", "restated")}
    with run.store.reading() as connection:
        rows = connection.execute(
            f"SELECT {', '.join(columns.values())} FROM trials WHERE run = ? ORDER BY id", (run.id,)
        )
        trials = pd.DataFrame(np.fromiter(rows, [(name, float) for name in columns]))
        overruled = read_remarks(run, "overruled")
        questions = pd.read_sql(
            "SELECT q.id AS question, graph, name AS graph_name, nodes, edges, task, evidence,"
            " constant_score, constant_exact, fingerprint FROM samples q JOIN graphs g"
            " ON g.run = q.run AND g.id = graph WHERE q.run = ? ORDER BY q.id",
            connection,
            params=(run.id,),
        )
    trials = trials.astype({"trial": int, "steps": int, "answer_retrieved": bool, "restated": bool})
    trials["status"] = pd.Categorical.from_codes(trials.status.astype(int), STATUSES)
    trials.loc[trials.status.isin(UNSCORED), ["score", "exact"]] = np.nan
    trials["overruled"] = pd.Categorical(trials.trial.map(overruled), ["", *RULINGS]).fillna("")
    for ruling, exact in RULINGS.items():
        grade = np.nan if exact is None else float(exact)
        trials.loc[trials.overruled == ruling, ["status", "score", "exact"]] = "ok", grade, grade
    trials["region"] = pd.Categorical.from_codes(trials.region.astype(int), EVIDENCE_REGIONS)
    trials["recorded"] = pd.to_datetime(trials.recorded.astype(int), unit="s", utc=True)

    levels = questions.task.map({key: task.level for key, task in RUN_TASKS.items()})
    questions["level"] = pd.Categorical(levels.fillna("micro"), get_args(Level))
    tasks = dict.fromkeys([*RUN_TASKS, *questions.task.unique()])  # with the user's own labels
    questions["task"] = pd.Categorical(questions.task, list(tasks))
    questions["graph_name"] = questions.graph_name.astype("category")
    questions["whole_graph"] = questions.evidence == questions.edges

    keys = [variant.method for variant in variants]
    methods = pd.DataFrame(
        {
            "variant": range(len(variants)),
            "method": pd.Categorical(keys, list(dict.fromkeys(keys))),
            **{n: [getattr(v.settings, n) for v in variants] for n in ("alpha", "beta", "gamma")},
            "swept": [variant.settings != settings for variant in variants],
        }
    )
    sample, variant = trials.pop("sample").astype(int), trials.pop("variant").astype(int)
    parts = (questions.take(sample), methods.take(variant), trials)
    return pd.concat([part.set_axis(trials.trial.to_numpy()) for part in parts], axis=1)
