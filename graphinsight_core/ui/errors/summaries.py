"""A whole selection: where its errors gather, and the tally of its verdicts."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import plotly.express as px
import plotly.graph_objects as go
import streamlit as st

from graphinsight_core.analysis.errors import (
    OUTCOMES,
    accuracy_by_position,
    outcomes,
    sample_cases,
    worst_slices,
)
from graphinsight_core.analysis.origins import origins_against_chance
from graphinsight_core.analysis.report import method_label
from graphinsight_core.evaluation.decision import decision, effects_table, verdict_tally
from graphinsight_core.evaluation.diagnosis import VERDICTS, Diagnosis
from graphinsight_core.evaluation.reports import MOST_TRACED, origins_of
from graphinsight_core.graphs.summary import counted
from graphinsight_core.palette import SERIES_COLOURS
from graphinsight_core.store.runs import Run
from graphinsight_core.tasks.table import task_label
from graphinsight_core.ui.benchmark.figures import leading_methods, lines
from graphinsight_core.ui.shared.address import number
from graphinsight_core.ui.shared.charts import draw, finished, show_table
from graphinsight_core.ui.shared.markup import facts_html, finding_html, quiet, tag
from graphinsight_core.ui.shared.model_panel import ChosenModel
from graphinsight_core.ui.shared.runs import provenance
from graphinsight_core.ui.shared.why_wrong import why_wrong_button

_MOST_FOR_VISITORS = 20
_NAMERS: dict[str, Callable[[str], str]] = {
    "task": task_label,
    "method": method_label,
    "region": lambda region: "evidence spread" if region == "spread" else f"evidence in {region}",
    "size": str,
}


def finding(run: Run, table: pd.DataFrame, diagnoses: Mapping[int, Diagnosis]) -> str:
    """How many of the whole run's answers were wrong, and the commonest causes so far."""
    if table.empty:
        return finding_html("Why was an answer wrong?", source=provenance(run))
    counts = outcomes(table[~table.swept]).value_counts()
    heading = f"{counts['wrong']:,} of {counts.sum():,} answers were wrong"
    if (methods := len(run.settings.keys)) > 1:
        heading += f", over {methods} methods"
    others = counts.drop(["wrong", "right"]).items()
    apart = ", ".join(f"{n:,} {OUTCOMES[key].lower()}" for key, n in others if n)
    tally = Counter(verdict_tally(diagnoses.values()))
    causes = " and ".join(f"“{cause}” ({n:,})" for cause, n in tally.most_common(2) if n)
    said = "None has been examined yet. Press “Why wrong?” on a case, or under Verdicts on many."
    if causes:
        said = (
            f"{tally.total():,} were asked again, with one thing changed at a time. Their "
            f"commonest causes: {causes}."
        )
    source = provenance(run) + (f" Not counted as wrong: {apart}." if apart else "")
    return finding_html(heading, said, source=source)


def patterns_view(table: pd.DataFrame) -> None:
    curve, slices = st.columns(2, gap="medium")
    with curve:
        st.subheader("Accuracy against position", anchor=False)
        points = accuracy_by_position(table)
        if points.empty:
            st.info("No answer here has all its evidence in one region.")
        else:
            position = "Mean position of the evidence (% of the description)"
            methods = points.method.unique().tolist()
            points = points[points.method.isin(drawn := leading_methods(methods))]
            figure = lines({"": points}, "place", position, "Exact match")
            figure.update_xaxes(range=[0, 100])
            draw(figure, "Accuracy against the evidence's position")
            more = " Filter by method to draw the others." if len(drawn) < len(methods) else ""
            st.caption(
                f"{points.n.sum():,} answers whose evidence lies in one region, with 95% "
                "intervals where two graphs or more have some. "
                f"Tasks differ by position too, so filter to one task to compare fairly.{more}"
            )
    with slices:
        st.subheader("Where most goes wrong", anchor=False)
        worst = worst_slices(table)
        if worst.empty:
            st.info("No group of three or more answers has a wrong one.")
            return
        rows = [
            {"Answers": _name(row), "Wrong": row["wrong"], "Of": row["n"]}
            | {"Share": f"{row['wrong'] / row['n']:.0%}"}
            for row in worst.to_dict("records")
        ]
        show_table(pd.DataFrame(rows))
        st.caption("Ranked by the least that the error rate is likely to be, so small groups sink.")


def origins_view(run: Run, table: pd.DataFrame) -> None:
    st.subheader("What the model read instead", anchor=False)
    origins = [each for case, each in origins_of(run).items() if case in table.index]
    stated = [each for each in origins if each.sentences]
    if not origins:
        st.info("No wrong answer here is a weight, a name or a link, which a sentence could state.")
        return
    if (table.exact == 0).sum() > MOST_TRACED:
        st.caption(f"These come from {MOST_TRACED:,} of the run's wrong answers, drawn at random.")
    known = sum(each.sentences == 1 for each in stated)
    st.markdown(
        f"Of {counted(len(origins), 'wrong answer')} that a sentence could state, "
        f"**{len(stated):,} stand in the text** and {len(origins) - len(stated):,} are in "
        f"no edge's sentence. For {known:,} there is just one such sentence. A guess can match a "
        "sentence by luck, so “Why wrong?” tests whether the answer follows it."
    )
    rows = [
        {"Stated by": name, "Share of those answers": str(seen), "By chance": f"{chance:.2f}"}
        for name, (seen, chance) in origins_against_chance(origins).items()
    ]
    if rows:
        show_table(pd.DataFrame(rows))
        st.caption(
            "With 95% intervals. Where several sentences state an answer, each gets an equal part, "
            "which pulls the share towards chance: the share of all other sentences of that kind."
        )


def _name(row: dict[str, Any]) -> str:
    return " · ".join(name(row[key]) for key, name in _NAMERS.items() if pd.notna(row.get(key)))


def verdict_key() -> None:
    st.html(facts_html(dict(VERDICTS.values())))


def tally_view(
    run: Run, table: pd.DataFrame, diagnoses: Mapping[int, Diagnosis], chosen: ChosenModel
) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        about = "How many of the selection's wrong answers to examine next, drawn at random."
        most = _MOST_FOR_VISITORS if run.store.visitor else 1000
        tied = number("examine", 10, 1, most).widget()
        count = st.number_input("Wrong answers", 1, most, help=about, width=150, **tied)
        wrong, right = sample_cases(table, count, diagnoses)
        why_wrong_button(run, [*wrong, *right] if wrong else [], chosen, "why_selection")
        plan = (
            f"Next: {len(wrong)} wrong, and {len(right)} right as a control. "
            "Each makes the model read about four descriptions."
        )
        quiet(plan if wrong else "No wrong answer here is left to examine.")
    found = [diagnosis for case, diagnosis in diagnoses.items() if case in table.index]
    if found:
        st.html(tag("div", "remark text", "\n".join(decision(found, run))))
        _results(found)
    verdict_key()


def _results(found: list[Diagnosis]) -> None:
    verdicts, flips = st.columns(2, gap="medium")
    tally = verdict_tally(found)
    with verdicts:
        st.subheader(f"Verdicts on {counted(sum(tally.values()), 'answer')}", anchor=False)
        draw(_bars(tally), "How many wrong answers got each verdict")
    with flips:
        st.subheader("What each experiment did", anchor=False)
        show_table(effects_table(found))
        st.caption("A change that breaks right answers as often as it fixes wrong ones is no cure.")


def _bars(tally: Mapping[str, int]) -> go.Figure:
    table = pd.DataFrame(tally.items(), columns=["Verdict", "Wrong answers"])
    given = table[table["Wrong answers"] > 0]
    figure = px.bar(given, x="Wrong answers", y="Verdict", text_auto=True)
    figure.update_traces(marker_color=SERIES_COLOURS[0]).update_yaxes(autorange="reversed")
    finished(figure, table).update_layout(height=240)
    return figure.update_xaxes(showticklabels=False, showgrid=False)
