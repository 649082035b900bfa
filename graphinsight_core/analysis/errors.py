"""Choosing among a run's trials, and finding where its errors gather."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from graphinsight_core.analysis.statistics import means
from graphinsight_core.errors import STATUS_LABELS

OUTCOMES = {"wrong": "Wrong", "right": "Right", **STATUS_LABELS, "unscored": "Unscored"}
_POSITION_BOUNDS = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1)
_SIZE_BOUNDS = (0, 30, 60, 120, np.inf)
_SIZE_BANDS = ("up to 30 nodes", "31 to 60 nodes", "61 to 120 nodes", "over 120 nodes")
_SLICES = (("task",), ("task", "method"), ("method", "region"), ("method", "size"))
_SMALLEST_SLICE = 3


@dataclass(frozen=True)
class Filters:
    """An empty collection, or None, lets everything through."""

    tasks: Collection[str] = ()
    methods: Collection[str] = ()
    regions: Collection[str] = ()
    sizes: tuple[int, int] | None = None
    retrieved: bool | None = None  # whether all the evidence was
    disagreeing: bool = False
    among: Collection[int] | None = None  # trial ids


def outcomes(table: pd.DataFrame) -> pd.Series:
    """Each trial's key in OUTCOMES. Only an answer that was given and read can be wrong."""
    codes = table.status.cat.codes.to_numpy() + 1  # "ok" comes first, and is split in two
    codes[(table.status == "ok") & (table.exact == 0)] = 0
    codes[table.overruled == "unscored"] = len(OUTCOMES) - 1
    return pd.Series(pd.Categorical.from_codes(codes, list(OUTCOMES)), table.index)


def narrowed(table: pd.DataFrame, filters: Filters) -> pd.DataFrame:
    """The trials that pass. Those of a sweep are left out: they repeat a method's questions."""
    table = table[~table.swept]
    keep = pd.Series(True, table.index)
    for column, values in (
        ("task", filters.tasks),
        ("method", filters.methods),
        ("region", filters.regions),
    ):
        if values:
            keep &= table[column].isin(values)
    if filters.sizes:
        keep &= table.nodes.between(*filters.sizes)
    if filters.retrieved is not None:
        keep &= (table.evidence_retrieved == 1) == filters.retrieved
    if filters.disagreeing:
        keep &= table.groupby("question").exact.transform("mean").between(0, 1, "neither")
    if filters.among is not None:
        keep &= table.index.isin(filters.among)
    return table[keep]


def accuracy_by_position(table: pd.DataFrame) -> pd.DataFrame:
    """Exact match by method and `place` in per cent, where the evidence is in one region."""
    placed = table[(table.status == "ok") & table.region.isin(("head", "middle", "tail"))]
    bounds = np.array(_POSITION_BOUNDS)
    bins = np.searchsorted(bounds[1:-1], placed.position, side="right")
    middles = (50 * (bounds[:-1] + bounds[1:])).round()
    return means(placed.assign(place=middles[bins]), ["method", "place"], "exact")


def worst_slices(table: pd.DataFrame, most: int = 8) -> pd.DataFrame:
    """Groups by how high their error rate surely is, so that 0 of 3 ranks below 2 of 40."""
    read = table[table.status == "ok"]
    read = read.assign(size=pd.cut(read.nodes, _SIZE_BOUNDS, labels=_SIZE_BANDS))
    slices = pd.concat(
        read.groupby(list(by), observed=True).exact.agg(n="count", right="sum").reset_index()
        for by in _SLICES
        if by[-1] != "size" or read["size"].nunique() > 1
    )
    slices["wrong"] = (slices.n - slices.right).astype(int)
    slices = slices[(slices.n >= _SMALLEST_SLICE) & (slices.wrong > 0)]
    # The lower end of Clopper and Pearson's 95% interval.
    least_rate = betaincinv(slices.wrong, slices.right + 1, 0.025)
    return slices.assign(least_rate=least_rate).nlargest(most, "least_rate").reset_index(drop=True)


def sample_cases(table: pd.DataFrame, count: int, done: Collection[int]) -> tuple[list[int], ...]:
    """Wrong answers to examine next, and a third as many right ones as a control.

    A reply with no readable answer counts as wrong here, since "I don't know" needs a cause too.
    """
    exact = table.loc[table.steps > 0, "exact"].sample(frac=1, random_state=0)
    wrong, right = exact.index[exact == 0], exact.index[exact == 1]
    fresh = wrong[~wrong.isin(done)][:count].tolist()
    controls = right[: math.ceil((wrong.isin(done).sum() + len(fresh)) / 3)]
    return sorted(fresh), sorted(controls[~controls.isin(done)].tolist())
