"""Where a gain comes from: the order, retrieval, the agent, and the settings."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from graphinsight_core.analysis.report import CONSTANT, Report, method_label, within
from graphinsight_core.analysis.wording import VALUE_LABELS, difference_table, score_table
from graphinsight_core.methods.table import LOOKUP, retrieving, steps_that_add
from graphinsight_core.run_settings import SWEEPS, SWEPT_METHOD
from graphinsight_core.store.runs import Run
from graphinsight_core.tasks.table import TASKS
from graphinsight_core.ui.benchmark.figures import dots, lines, task_grid
from graphinsight_core.ui.benchmark.scores import scope_picker
from graphinsight_core.ui.benchmark.starting import offer_preset
from graphinsight_core.ui.shared.address import one_of
from graphinsight_core.ui.shared.charts import draw, show_table

_PARTS = {"order": "The order", "retrieval": "Retrieval", "agent": "The agent"}
_PARTS |= {"fit": "The fit", "focus": "Focus", "steps": "Easier steps", "pieces": "Pieces"}


def _only(table: pd.DataFrame, steps: Sequence[tuple[str, str]]) -> pd.DataFrame:
    return table[table["method"].isin({CONSTANT, LOOKUP, *(key for step in steps for key in step)})]


def ablation(run: Run, report: Report, value: str) -> None:
    added = [(part, step) for part in _PARTS for step in steps_that_add(report.definitions, part)]
    if not added:
        lack = "No two of this run's methods differ in just one part, such as retrieval."
        offer_preset(f"{lack} The ablation (the paper's Table 2) needs that.", "ablation")
        return
    steps = [step for _, step in added]
    whole = ("raw", "graphinsight")  # Table 2 has both ends, even where no single part links them
    shown = _only(report.by_scope(value), [*steps, whole])
    draw(dots(shown, "scope", value), "The methods' parts, alone and together.")
    about = "Retrieval and the agent cannot change a macro task, which names no node."
    scope = scope_picker(report, "What each part adds on", about)
    found = report.gains(steps, within(report.compared, scope), value)
    parts, bases = [_PARTS[part] for part, _ in added], [method_label(base) for base, _ in steps]
    show_table(difference_table(found, Adding=parts, To=bases))


def agent(run: Run, report: Report, value: str) -> None:
    steps = steps_that_add(report.definitions, "agent")
    if not steps or report.composite.empty:
        lack = "This run has no method both with and without the agent on composite tasks."
        offer_preset(f"{lack} The paper's Figure 5 needs that.", "agent")
        return
    found = report.gains(steps, report.composite, value)
    show_table(difference_table(found, **{"Agent added to": [method_label(b) for b, _ in steps]}))
    table = _only(report.by_task(value), steps)
    composite = [key for key, task in TASKS.items() if task.level == "composite"]
    figure = task_grid(table[table["task"].isin(composite)], VALUE_LABELS[value])
    draw(figure, "The composite tasks, with and without the agent.")


def sweeps(run: Run, report: Report, value: str) -> None:
    if not (keys := report.run.settings.sweeps):
        offer_preset("This run has one tuning. The paper's Figures 6 and 7 vary it.", "sweeps")
        return
    about = "It varies, and the others keep this run's own values."
    key = one_of("sweep", keys, of=("run",)).buttons(
        "Setting", about, lambda key: SWEEPS[key].label
    )
    panels = {s: report.sweep(key, s, value).assign(method=SWEPT_METHOD) for s in report.parts}
    figure = lines(panels, "point", SWEEPS[key].axis, VALUE_LABELS[value])
    draw(figure, "GraphInsight's score as one setting varies.")
    st.caption(
        "The paper's Figures 6 and 7, with 95% intervals. Subgraphs stay whole, so on small "
        "graphs nearby values often give the same prompts."
    )


def retrieval(run: Run, report: Report, value: str) -> None:
    if not (keys := retrieving(report.definitions)):
        offer_preset("None of this run's methods retrieves anything.", "ablation")
        return
    about = "Every method is then shown on the same two sets of questions."
    field = one_of("split", keys, "calibrated" if "calibrated" in keys else None, of=("run",))
    method = field.menu("Split the questions by the retrieval of", about, method_label, width=300)
    names = {True: "Retrieval stated the answer", False: "It did not"}
    score, exact = (
        table.sort_values("stated", ascending=False, kind="stable").assign(
            stated=lambda rows: rows["stated"].map(names)
        )
        for table in (report.by_retrieval(method, each) for each in VALUE_LABELS)
    )
    shown = exact if value == "exact" else score
    draw(dots(shown, "stated", value), "Scores by whether retrieval gave the answer.")
    st.caption(
        "A degree question can retrieve the degree itself. A gain on such questions shows that "
        "the model can copy a fact, not that it has understood the graph."
    )
    show_table(score_table(score, exact, Split=score["stated"]))
