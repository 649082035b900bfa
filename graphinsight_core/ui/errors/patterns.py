"""Where a selection's errors gather."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from graphinsight_core.analysis.errors import accuracy_by_position, worst_slices
from graphinsight_core.analysis.report import method_label
from graphinsight_core.tasks.table import TASKS
from graphinsight_core.ui.benchmark.figures import leading_methods, lines
from graphinsight_core.ui.benchmark.tables import show_table
from graphinsight_core.ui.charts import draw_tall

_NAMERS: dict[str, Callable[[str], str]] = {
    "task": lambda key: TASKS[key].label,
    "method": method_label,
    "region": lambda region: "evidence spread" if region == "spread" else f"evidence in {region}",
    "size": str,
}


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
            draw_tall(figure, "Accuracy against the evidence's position")
            st.caption(
                f"{points.n.sum():,} answers whose evidence lies in one region, with 95% "
                "intervals where two graphs or more have some. "
                "Tasks differ by position too, so filter to one task to compare fairly."
                + " Filter by method to draw the others."
                * (len(drawn) < len(methods))
            )
    with slices:
        st.subheader("Worst slices", anchor=False)
        worst = worst_slices(table)
        if worst.empty:
            st.info("No group of three or more answers has a wrong one.")
            return
        rows = [
            {"Slice": _name(row), "Wrong": row["wrong"], "Of": row["n"]}
            | {"Share": f"{row['wrong'] / row['n']:.0%}"}
            for row in worst.to_dict("records")
        ]
        show_table(pd.DataFrame(rows))
        st.caption("Ranked by the least that the error rate is likely to be, so small groups sink.")


def _name(row: dict[str, Any]) -> str:
    return " · ".join(name(row[key]) for key, name in _NAMERS.items() if pd.notna(row.get(key)))
