"""Means with intervals that respect the grouping by graph, and paired tests of two answers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtrit

SIGNIFICANT = 0.05
FEWEST_UNITS = 6  # with fewer, the two-sided test cannot go below 0.05
_MOST_COUNTED = 50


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


def differences(pairs: pd.DataFrame, by: str, value: str) -> pd.DataFrame:
    """For each group of pairs: the mean difference and its interval, as in `means`.

    A pair is a row with `score` and `exact`, and the baseline's `score_before` and `exact_before`.
    Also `before` and `after`; `fixed` and `broke`, the answers that became or ceased to be exact;
    `p` of Wilcoxon's test on the units' mean differences; and `p_holm`, corrected for the groups.
    """
    unit, gain = unit_of(pairs), pairs["exact"] - pairs["exact_before"]
    pairs = pairs[[by, unit]].assign(
        before=pairs[f"{value}_before"],
        after=pairs[value],
        difference=pairs[value] - pairs[f"{value}_before"],
        fixed=gain > 0,
        broke=gain < 0,
    )
    found = means(pairs, [by], "difference", unit=unit, least=-1).set_index(by)
    groups = pairs.groupby(by, observed=True)
    found[["before", "after"]] = groups[["before", "after"]].mean()
    found[["fixed", "broke"]] = groups[["fixed", "broke"]].sum()
    by_unit = pairs.groupby([by, unit], observed=True)["difference"].mean()
    found["p"] = [wilcoxon_p(by_unit.loc[group].to_numpy()) for group in found.index]
    found["p_holm"] = holm(found["p"].tolist())
    return found.reset_index()


def wilcoxon_p(gaps: Sequence[float]) -> float:
    """The two-sided signed-rank test, with zeros dropped; exact up to 50 others, ties or not.

    `scipy.stats` takes a second to import, and with ties is exact only by trying every sign.
    Counting the ways to each rank sum gives its value at once; the tests hold the two together.

    >>> wilcoxon_p([0.1, 0.2, 0.2, 0.3, 0.0, 0.5, 0.1])
    0.03125
    """
    signed = pd.Series(gaps, dtype=float).round(12)  # float noise must not break ties
    signed = signed[signed != 0]
    doubled_ranks = (2 * signed.abs().rank()).astype(int)
    lesser = min(doubled_ranks[signed > 0].sum(), doubled_ranks[signed < 0].sum())
    if len(signed) > _MOST_COUNTED:
        spread = np.linalg.norm(doubled_ranks) / 2
        return 2 * float(ndtr((lesser - doubled_ranks.sum() / 2) / spread))
    chances = np.zeros(doubled_ranks.sum() + 1)
    chances[0] = 1
    for rank in doubled_ranks:
        chances = (chances + np.roll(chances, rank)) / 2
    return min(1.0, 2 * float(chances[: lesser + 1].sum()))


def holm(ps: Sequence[float]) -> list[float]:
    """Holm's correction for making several tests.

    >>> holm([0.04, 0.01, 0.03])
    [0.06, 0.03, 0.06]
    """
    corrected, highest = [1.0] * len(ps), 0.0
    for rank, place in enumerate(sorted(range(len(ps)), key=ps.__getitem__)):
        corrected[place] = highest = min(1.0, max(highest, (len(ps) - rank) * ps[place]))
    return corrected


def verdict(difference: float, p: float, units: int) -> str:
    if p < SIGNIFICANT and difference:
        return "better" if difference > 0 else "worse"
    return "too few to tell" if units < FEWEST_UNITS else "could be noise"
