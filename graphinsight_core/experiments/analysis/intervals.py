"""Means with 95% intervals that respect the grouping by graph."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit


def unit_of(table: pd.DataFrame) -> str:
    """The column of what counts as independent: graphs, or questions if there is only one graph."""
    return "graph" if table["graph"].nunique() > 1 else "question"


def means(
    table: pd.DataFrame, by: Sequence[str], value: str, *, unit: str = "", least: float = 0.0
) -> pd.DataFrame:
    """The columns `by`, then mean, low, high, n and units, for a value from `least` to 1.

    Questions on one graph are not independent, so the interval is Student's t on the
    cluster-robust standard error. With as many questions on every graph, it is the ordinary t
    interval of the graphs' means. It is NaN for a single unit.
    """
    keys, unit = list(by), unit or unit_of(table)
    cells = table.groupby([*keys, unit], observed=True)[value].agg(["sum", "count"])
    cells = cells[cells["count"] > 0].astype(float)
    within = cells.groupby(level=keys, observed=True)
    totals = within.transform("sum")
    cells["residual"] = (cells["sum"] - cells["count"] * totals["sum"] / totals["count"]) ** 2
    groups = cells.assign(units=1).groupby(level=keys, observed=True).sum()
    mean, units = groups["sum"] / groups["count"], groups["units"].where(groups["units"] > 1)
    error = np.sqrt(groups["residual"] * units / (units - 1)) / groups["count"]
    half = stdtrit(units - 1, 0.975) * error
    # Units that all agree have no spread, yet prove no certainty. As in Clopper and Pearson's
    # interval, this share of units could be as different as can be and still have been missed.
    unseen, agree = 1 - 0.025 ** (1 / units), error < 1e-12
    return pd.DataFrame(
        {
            "mean": mean,
            "low": (mean - half).mask(agree, mean - unseen * (mean - least)).clip(lower=least),
            "high": (mean + half).mask(agree, mean + unseen * (1 - mean)).clip(upper=1),
            "n": groups["count"].astype(int),
            "units": groups["units"],
        }
    ).reset_index()
