"""Statistics in words and as tables of text, for the page and the terminal."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from graphinsight_core.analysis.curves import noise_in_words
from graphinsight_core.analysis.report import CONSTANT, Report, league_of, method_label
from graphinsight_core.analysis.statistics import FEWEST_UNITS, SIGNIFICANT, verdict
from graphinsight_core.graphs.summary import counted
from graphinsight_core.methods.table import LOOKUP

VALUE_LABELS = {"score": "Paper's score", "exact": "Exact match"}
_FINDERS = {"Reading": "the model", "Retrieval": "code", "Floor": "nothing"}
_CONDITIONS = {
    "Reading": "If the model has to find the facts itself",
    "Retrieval": "If code looks the facts up for it",
}
_MARKS = {"better": "▲ ", "worse": "▼ "}


def with_interval(row: Any, sign: str = "") -> str:
    bounds = "" if math.isnan(row.low) else f" ({row.low:{sign}.2f} to {row.high:{sign}.2f})"
    return f"{row.mean:{sign}.2f}{bounds}"


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def finder_of(key: str) -> str:
    """What finds the facts that a question needs, under this method."""
    return _FINDERS[league_of(key)]


def named(keys: Sequence[str]) -> dict[str, list[str]]:
    """The columns that name each row's method, and its kind."""
    return {"Facts found by": [*map(finder_of, keys)], "Method": [*map(method_label, keys)]}


def standings(report: Report, score: pd.DataFrame, exact: pd.DataFrame) -> pd.DataFrame:
    """From `by_scope`: the widest scope, with each method's cost beside it."""
    score, exact = (each[each["scope"] == report.scopes[0]] for each in (score, exact))
    costs = report.costs().set_index("method").reindex([*score["method"]], fill_value=0)
    uncached = ["not counted" if math.isnan(n) else f"{n:,.0f}" for n in costs["uncached"]]
    calls = [f"{n:.1f}" for n in costs["steps"]]
    return score_table(score, exact).assign(**{"Calls": calls, "Uncached tokens": uncached})


def score_table(score: pd.DataFrame, exact: pd.DataFrame, **leading: Sequence[str]) -> pd.DataFrame:
    """Two results of `means` with the same rows, side by side."""
    return pd.DataFrame(
        {
            **{name: list(column) for name, column in leading.items()},
            **named(score["method"]),
            VALUE_LABELS["score"]: [*map(with_interval, score.itertuples())],
            VALUE_LABELS["exact"]: [*map(with_interval, exact.itertuples())],
            "Questions": score["n"].tolist(),
        }
    )


def difference_table(found: pd.DataFrame, **leading: Sequence[str]) -> pd.DataFrame:
    rows = list(found.itertuples())
    verdicts = map(_verdict, rows)
    return pd.DataFrame(
        {
            **{name: list(column) for name, column in leading.items()},
            "Difference": [with_interval(row, "+") for row in rows],
            "Result": [_MARKS.get(word, "") + word for word in verdicts],
            "Wilcoxon p": [p_value(row.p) for row in rows],
            **({"Holm p": [p_value(row.p_holm) for row in rows]} if len(rows) > 1 else {}),
            "Fixed": found["fixed"].tolist(),
            "Broke": found["broke"].tolist(),
            "Questions": found["n"].tolist(),
        }
    )


def _leaders(report: Report, value: str) -> dict[str, Any]:
    """By league, the comparison of its best method with the baseline; a clear win comes first.

    The two leagues are never ranked together.
    """
    found = report.versus(default_baseline(report), "Overall", value)
    rivals = (row for row in found.itertuples() if row.method != LOOKUP)
    ranked = sorted(rivals, key=lambda row: (_verdict(row) == "better", row.mean))
    best = {league_of(row.method): row for row in ranked}
    return {league: best[league] for league in _CONDITIONS if league in best}


def _verdict(row: Any) -> str:
    return verdict(row.mean, row.p_holm, row.units)


def headline(report: Report, value: str) -> str:
    """Say which method clearly beats the baseline; empty if the baseline has no rival."""
    leaders, baseline = _leaders(report, value), method_label(default_baseline(report))
    winners = {
        k: method_label(row.method) for k, row in leaders.items() if _verdict(row) == "better"
    }
    how = ", by having code look the facts up" if "Retrieval" in winners else ""
    if not winners:
        if any(row.units < FEWEST_UNITS for row in leaders.values()):
            return f"There are too few {report.unit}s to tell whether a method beats {baseline}"
        return f"No method clearly beats {baseline}" if leaders else ""
    first, *others = winners.values()
    also = "".join(f", and so does {other}" for other in others)
    return f"{first} clearly beats {baseline}{also}{how}"


def finding(report: Report, value: str) -> list[str]:
    """The overall result in plain sentences: each league's best method, and what needs no model."""
    scores, baseline = report.by_scope(value), default_baseline(report)
    overall = scores[scores["scope"] == report.scopes[0]].set_index("method")["mean"]
    leaders = _leaders(report, value)
    lines = [
        f"{_CONDITIONS[league]}, the score is {row.after:.2f} under {method_label(row.method)} and "
        f"{row.before:.2f} under {method_label(baseline)}. {difference_in_words(row, report.unit)}"
        for league, row in leaders.items()
    ]
    said = [] if lines else [f"{method_label(baseline)} scores {overall[baseline]:.2f}."]
    if "graphinsight" in set(overall.index) - {baseline, *(row.method for row in leaders.values())}:
        said.append(f"The paper's method, GraphInsight, scores {overall['graphinsight']:.2f}.")
    if LOOKUP in overall and not report.run.settings.source.has_solvers:
        said.append("Code cannot look up your own questions, so Lookup here is only a guess.")
    elif LOOKUP in overall and baseline != LOOKUP:
        said.append(f"Code alone, with no model, scores {overall[LOOKUP]:.2f}.")
    said.append(f"The best fixed answer scores {overall[CONSTANT]:.2f}.")
    return [*lines, " ".join([*said, *without_score(report), *how_graded(report.table)])]


def difference_in_words(row: Any, unit: str) -> str:
    """Whether a row of `differences` is more than noise."""
    if _verdict(row) == "too few to tell":
        return f"To tell that from noise takes {FEWEST_UNITS} {unit}s, and the run has {row.units}."
    return noise_in_words(row.p_holm, SIGNIFICANT)


def tests_in_words(report: Report, value: str) -> list[str]:
    """The counts and p-values behind `finding`."""
    return [
        f"{method_label(row.method)} fixes {counted(row.fixed, 'answer')} and breaks "
        f"{row.broke:,}. Over {counted(row.units, report.unit)}, Wilcoxon's test gives p "
        f"{'= ' if row.p_holm >= 0.001 else ''}{p_value(row.p_holm)}, corrected for the number of "
        "methods."
        for row in _leaders(report, value).values()
    ]


def how_graded(table: pd.DataFrame) -> list[str]:
    """A sentence each on the grades that do not rest on a plain reply alone, if there are any."""
    restated, overruled = int(table["restated"].sum()), int((table["overruled"] != "").sum())
    sentences = {
        f"The model restated the answer behind {counted(restated, 'grade')}.": restated,
        f"A person overruled {counted(overruled, 'grade')}.": overruled,
    }
    return [sentence for sentence, count in sentences.items() if count]


def without_score(report: Report) -> list[str]:
    labels = map(method_label, report.unscored)
    return [f"{label} has no score: all its prompts were too long." for label in labels]


def summary(report: Report) -> str:
    """Table 1 and the paired differences as plain text."""
    if report.compared.empty:
        return " ".join(
            ["No question has been scored under every method yet.", *without_score(report)]
        )
    score, exact = report.by_scope("score"), report.by_scope("exact")
    baseline = default_baseline(report)
    found = report.versus(baseline, "Overall", "score")
    parts = [standings(report, score, exact).to_string(index=False)]
    if len(report.scopes) > 1:
        narrower = (each[each["scope"] != report.scopes[0]] for each in (score, exact))
        table = score_table(*narrower, Tasks=[s for s in score["scope"] if s != report.scopes[0]])
        parts.append(table.to_string(index=False))
    if (grid := encoding_grid(report, "score")) is not None:
        parts.append(f"Score by encoding:\n{grid.to_string(index=False)}")
    if len(found):
        table = difference_table(found, **named(found["method"]))
        parts.append(f"Score against {method_label(baseline)}:\n{table.to_string(index=False)}")
    return "\n\n".join([*parts, "\n".join(finding(report, "score"))])


def default_baseline(report: Report) -> str:
    raw = [each.key for each in report.definitions if each.name == "raw"]
    return "raw" if "raw" in raw else next(iter(raw), report.methods[0])


def encoding_grid(report: Report, value: str) -> pd.DataFrame | None:
    """A row a method and a column an encoding; None unless some method was asked in several."""
    methods = {each.key: each for each in report.definitions if not each.reader}
    if len({each.name for each in methods.values()}) == len(methods):
        return None
    table, tokens = report.by_scope(value), report.costs().set_index("method")["prompt_tokens"]
    rows: dict[str, dict[str, str]] = {}
    for row in table[table["scope"] == report.scopes[0]].itertuples():
        if method := methods.get(row.method):
            cost = "" if pd.isna(tokens[method.key]) else f" · {tokens[method.key]:,.0f} tokens"
            rows.setdefault(method.name, {})[method.encoding.label] = f"{row.mean:.2f}{cost}"
    return pd.DataFrame(named(list(rows))).join(pd.DataFrame(rows.values()).fillna(""))
