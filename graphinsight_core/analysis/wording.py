"""Statistics in words and as tables of text, for the page and the terminal."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from graphinsight_core.analysis.report import CONSTANT, Report, method_label
from graphinsight_core.analysis.statistics import FEWEST_UNITS, verdict
from graphinsight_core.graphs.summary import counted

VALUE_LABELS = {"score": "Paper's score", "exact": "Exact match"}
_MARKS = {"better": "▲ ", "worse": "▼ "}


def with_interval(row: Any, sign: str = "") -> str:
    bounds = "" if math.isnan(row.low) else f" ({row.low:{sign}.2f} to {row.high:{sign}.2f})"
    return f"{row.mean:{sign}.2f}{bounds}"


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def score_table(score: pd.DataFrame, exact: pd.DataFrame, **leading: Sequence[str]) -> pd.DataFrame:
    """Two results of `means` with the same rows, side by side."""
    return pd.DataFrame(
        {
            **{name: list(column) for name, column in leading.items()},
            "Method": [*map(method_label, score["method"])],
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


def finding(report: Report, scores: pd.DataFrame, found: pd.DataFrame, baseline: str) -> str:
    """The overall result in a few sentences, from `by_scope` and `versus` for one value."""
    overall = scores[scores["scope"] == report.scopes[0]].set_index("method")["mean"]
    constant = f"The best constant answers score {overall[CONSTANT]:.2f}."
    if found.empty:
        return f"{method_label(baseline)} scores {overall[baseline]:.2f}. {constant}"
    best = max(found.itertuples(), key=lambda row: row.mean)
    outcome, units = verdict(best.mean, best.p_holm, best.units), counted(best.units, report.unit)
    p = f"p {'= ' * (best.p_holm >= 0.001)}{p_value(best.p_holm)}"
    p += f", corrected for {len(found)} comparisons" * (len(found) > 1)
    judged = {
        "too few to tell": f"It takes {FEWEST_UNITS} {report.unit}s to tell that from noise, "
        f"and there {'is' if best.units == 1 else 'are'} {best.units}.",
        "could be noise": f"Over {units}, that could be noise ({p}).",
    }.get(outcome, f"Over {units}, that is more than noise ({p}).")
    return (
        f"{method_label(best.method)} scores {best.after:.2f} and {method_label(baseline)} "
        f"{best.before:.2f}: {counted(best.fixed, 'answer')} fixed, {best.broke:,} broken. "
        f"{judged} {constant}"
    )


def summary(report: Report) -> str:
    """Table 1 and the paired differences as plain text."""
    if report.compared.empty:
        return "No question has been scored under every method yet."
    score, exact = report.by_scope("score"), report.by_scope("exact")
    baseline = default_baseline(report)
    found = report.versus(baseline, "Overall", "score")
    parts = [score_table(score, exact, Tasks=score["scope"]).to_string(index=False)]
    if len(found):
        table = difference_table(found, Method=[*map(method_label, found["method"])])
        parts.append(f"Score against {method_label(baseline)}:\n{table.to_string(index=False)}")
    return "\n\n".join([*parts, finding(report, score, found, baseline)])


def default_baseline(report: Report) -> str:
    return "raw" if "raw" in report.methods else report.methods[0]
