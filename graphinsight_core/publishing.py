"""A paper's tables and figures for several runs, written to a folder with no app and no browser."""

import json
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from graphinsight_core.analysis.latex import as_latex
from graphinsight_core.analysis.report import CONSTANT, Report, method_label
from graphinsight_core.analysis.wording import (
    VALUE_LABELS,
    default_baseline,
    difference_table,
    named,
    score_table,
    standings,
)
from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.curves import results
from graphinsight_core.evaluation.findings import POSITION, findings_of, results_in_words
from graphinsight_core.evaluation.reports import report_of
from graphinsight_core.models.protocol import short_name
from graphinsight_core.store.database import storable
from graphinsight_core.store.exports import csv_line
from graphinsight_core.store.records import dump
from graphinsight_core.store.runs import Run
from graphinsight_core.tasks.table import task_label

# A name is drawn as it is written, and never as mathematics.
_STYLE: Any = {"text.parse_math": False, "svg.fonttype": "none", "pdf.fonttype": 42, "font.size": 9}


def write_report(runs: Sequence[Run], folder: Path) -> list[Path]:
    """Write the runs' tables, figures and settings into a folder, and list those files."""
    if empty := [run.name for run in runs if report_of(run).compared.empty]:
        raise InputError(f"The run {empty[0]!r} has no scored answers to report.")
    tables: dict[str, list[pd.DataFrame]] = {}
    for run in runs:
        about = {"Run": run.name, "Model": short_name(run.model.name)}
        for name, table in _tables(run, report_of(run)):
            tables.setdefault(name, []).append(table.assign(**about)[[*about, *table.columns]])
    texts = {"settings.json": json.dumps([*map(_settings, runs)], indent=2, ensure_ascii=False)}
    texts["findings.txt"] = "\n\n".join(f"== {r.name} ==\n\n{results_in_words(r)}" for r in runs)
    for name, parts in tables.items():
        table = pd.concat(parts).astype(object).fillna("")
        texts[f"{name}.csv"] = "".join(map(csv_line, [table.columns, *table.to_numpy().tolist()]))
        texts[f"{name}.tex"] = as_latex(table)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in texts.items():
            (folder / name).write_bytes(storable(text).encode())
        return [*(folder / name for name in texts), *_write_figures(runs, folder)]
    except OSError as error:
        raise InputError(f"The report cannot be written to {folder}: {error.strerror}.") from None


def _settings(run: Run) -> dict[str, object]:
    progress = {"trials": run.total, "done": run.done, "graphinsight": version("graphinsight")}
    return {**json.loads(dump(run.heading)), "created": run.created.isoformat(), **progress}


def _tables(run: Run, report: Report) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "scores", standings(report, report.by_scope("score"), report.by_scope("exact"))
    score, exact = report.by_task("score"), report.by_task("exact")
    yield "tasks", score_table(score, exact, Task=[*map(task_label, score["task"])])
    baseline = default_baseline(report)
    for value, measure in VALUE_LABELS.items():
        if len(found := report.versus(baseline, "Overall", value)):
            table = difference_table(found, **named(found["method"]))
            yield "differences", table.assign(Against=method_label(baseline), Measure=measure)
    if len(points := _by_position(run)):
        yield "positions", points.round(3)
    # The figures behind the words, for whoever draws their own.
    both = (report.by_scope(value).assign(measure=value) for value in ("score", "exact"))
    columns = ["scope", "method", "measure", "mean", "low", "high", "n"]
    yield "figures", pd.concat(both)[columns].round(4)


def _by_position(run: Run) -> pd.DataFrame:
    """Exact match against the evidence's position, for a probe or for the user's own prompts."""
    if run.settings.source.gives_curve:
        return pd.DataFrame(
            {"series": f"{made.edges:,} edges", "position": each.position, "n": each.n}
            | each.accuracy._asdict()
            | {"chance": made.chance}
            for made in results(run).measurements
            for each in made.bins
        )
    found = findings_of(run) if run.settings.source.has_users_order else None
    if not (found and POSITION in found.splits):
        return pd.DataFrame()
    table = found.splits[POSITION]
    middles = [int(group.partition("–")[0]) / 100 + 0.1 for group in table["group"]]
    table = table.assign(series=f"{method_label(found.method)}, not shuffled", position=middles)
    return table[["series", "position", "n", "mean", "low", "high", "chance"]]


def _write_figures(runs: Sequence[Run], folder: Path) -> Iterator[Path]:
    with rc_context(_STYLE):
        for name, draw in (("scores", _scores_figure), ("positions", _positions_figure)):
            if figure := draw(runs):
                for file in (folder / f"{name}.svg", folder / f"{name}.pdf"):
                    figure.savefig(file)
                    yield file


def _title(run: Run) -> str:
    return storable(f"{short_name(run.model.name)[:40]}, {run.name[:40]}")


def _scores_figure(runs: Sequence[Run]) -> Figure:
    """Each method's exact match, in a panel for each run, since their questions may differ."""
    reports = [*map(report_of, runs)]
    tables = [each.by_scope("exact").query(f"scope == '{each.scopes[0]}'") for each in reports]
    heights = [len(table) + 1.5 for table in tables]
    figure = Figure((6.5, 0.6 + 0.25 * sum(heights)), layout="constrained")
    panels: list[Axes] = list(
        figure.subplots(len(runs), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    )
    for run, table, axes in zip(runs, tables, panels, strict=True):
        labels = [*map(method_label, table["method"])]
        axes.hlines(labels, table["low"], table["high"], color="0.4")
        axes.scatter(
            table["mean"],
            labels,
            c=["0.6" if k == CONSTANT else "C0" for k in table["method"]],
            zorder=3,
        )
        axes.set(xlim=(-0.02, 1.02), ylim=(len(labels) - 0.4, -0.6))
        axes.set_title(_title(run), loc="left", fontsize="medium")
    panels[-1].set_xlabel("Exact match, with 95% interval")
    return figure


def _positions_figure(runs: Sequence[Run]) -> Figure | None:
    figure = Figure((6.5, 3.6), layout="constrained")
    axes = figure.subplots()
    for run, points in ((run, each) for run in runs if len(each := _by_position(run))):
        for series, rows in points.groupby("series", sort=False):
            along = 100 * rows["position"]
            (line,) = axes.plot(along, rows["mean"], marker="o", label=f"{_title(run)}: {series}")
            axes.fill_between(along, rows["low"], rows["high"], alpha=0.12, color=line.get_color())
            axes.plot(along, rows["chance"], linestyle=":", color=line.get_color())
    if not axes.lines:
        return None
    axes.set(xlim=(0, 100), ylim=(0, 1), xlabel="Position of the evidence, in % of the facts")
    axes.set_ylabel("Right, with 95% interval (dotted: chance)")
    figure.legend(loc="outside upper center", fontsize="small", frameon=False)
    return figure
