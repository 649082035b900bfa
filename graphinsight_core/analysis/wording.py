"""Statistics in words and as tables of text, for the page and the terminal."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from graphinsight_core.analysis.report import CONSTANT, Report, league_of, method_label
from graphinsight_core.analysis.statistics import FEWEST_UNITS, verdict
from graphinsight_core.graphs.summary import counted
from graphinsight_core.methods.table import LOOKUP

VALUE_LABELS = {"score": "Paper's score", "exact": "Exact match"}
_MARKS = {"better": "▲ ", "worse": "▼ "}


def with_interval(row: Any, sign: str = "") -> str:
    bounds = "" if math.isnan(row.low) else f" ({row.low:{sign}.2f} to {row.high:{sign}.2f})"
    return f"{row.mean:{sign}.2f}{bounds}"


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def named(keys: Sequence[str]) -> dict[str, list[str]]:
    """The columns that name each row's method, with its league."""
    return {"League": [*map(league_of, keys)], "Method": [*map(method_label, keys)]}


def standings(report: Report, score: pd.DataFrame, exact: pd.DataFrame) -> pd.DataFrame:
    """From `by_scope`: the widest scope, league by league, with each method's cost beside it."""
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
    verdicts = (verdict(row.mean, row.p_holm, row.units) for row in rows)
    return pd.DataFrame(
        {
            **{name: list(column) for name, column in leading.items()},
            "Difference": [with_interval(row, "+") for row in rows],
            "Verdict": [_MARKS.get(word, "") + word for word in verdicts],
            "Wilcoxon p": [p_value(row.p) for row in rows],
            **({"Holm p": [p_value(row.p_holm) for row in rows]} if len(rows) > 1 else {}),
            "Fixed": found["fixed"].tolist(),
            "Broke": found["broke"].tolist(),
            "Questions": found["n"].tolist(),
        }
    )


def headline(report: Report, value: str) -> str:
    """Say which method clearly beats the baseline in each league; empty if it stands alone."""
    baseline = default_baseline(report)
    winners = []
    for league, rows in _by_league(report.versus(baseline, "Overall", value)).items():
        better = [row for row in rows if verdict(row.mean, row.p_holm, row.units) == "better"]
        winner = method_label(better[0].method) if better else "no method"
        winners.append(f"{league.lower()}, {winner}")
    if not winners:
        return ""
    others = "".join(f"; in {winner} does" for winner in winners[1:])
    return f"In {winners[0]} clearly beats {method_label(baseline)}{others}"


def _by_league(found: pd.DataFrame) -> dict[str, list[Any]]:
    """The rows of each league that has any, with the largest difference first."""
    rivals = found[found["method"] != LOOKUP].sort_values("mean", ascending=False, kind="stable")
    return {
        league: rows
        for league in ("Reading", "Retrieval")
        if (rows := [row for row in rivals.itertuples() if league_of(row.method) == league])
    }


def finding(report: Report, scores: pd.DataFrame, found: pd.DataFrame, baseline: str) -> str:
    """The overall result, from `by_scope` and `versus` for one value: a line a league, then floors.

    Each league has its own best method: the two are never ranked together.
    """
    overall = scores[scores["scope"] == report.scopes[0]].set_index("method")["mean"]
    lines = [
        f"{league}: {_against(rows[0], baseline, report.unit, len(found))}"
        for league, rows in _by_league(found).items()
    ]
    said = [] if lines else [f"{method_label(baseline)} scores {overall[baseline]:.2f}."]
    if LOOKUP in overall and not report.run.settings.source.has_solvers:
        said.append("Code cannot look up your own questions, so Lookup here is only a guess.")
    elif LOOKUP in overall and baseline != LOOKUP:
        said.append(f"Looking the facts up by code, with no model, scores {overall[LOOKUP]:.2f}.")
    said.append(f"The best constant answers score {overall[CONSTANT]:.2f}.")
    return "\n".join([*lines, " ".join([*said, *without_score(report), *how_graded(report.table)])])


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


def _against(row: Any, baseline: str, unit: str, comparisons: int) -> str:
    outcome, units = verdict(row.mean, row.p_holm, row.units), counted(row.units, unit)
    p = f"p {'= ' if row.p_holm >= 0.001 else ''}{p_value(row.p_holm)}"
    p += f", corrected for {comparisons} comparisons" if comparisons > 1 else ""
    judged = {
        "too few to tell": f"It takes {FEWEST_UNITS} {unit}s to tell that from noise, "
        f"and there {'is' if row.units == 1 else 'are'} {row.units}.",
        "could be noise": f"Over {units}, that could be noise ({p}).",
    }.get(outcome, f"Over {units}, that is more than noise ({p}).")
    return (
        f"{method_label(row.method)} scores {row.after:.2f} and {method_label(baseline)} "
        f"{row.before:.2f}: {counted(row.fixed, 'answer')} fixed, {row.broke:,} broken. {judged}"
    )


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
    return "\n\n".join([*parts, finding(report, score, found, baseline)])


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
