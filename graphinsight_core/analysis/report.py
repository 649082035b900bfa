"""The paper's analyses of one run."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from graphinsight_core.analysis.statistics import differences, means, unit_of
from graphinsight_core.errors import STATUSES
from graphinsight_core.methods.layout import Method
from graphinsight_core.methods.own import own_method
from graphinsight_core.methods.table import LOOKUP, find_method, is_built_in
from graphinsight_core.run_settings import Heading

CONSTANT = "constant"
# As in the paper, "micro" takes in the composite tasks.
SCOPES = {
    "Overall": ("macro", "micro", "composite"),
    "Macro": ("macro",),
    "Micro": ("micro", "composite"),
}
_SIZE_BANDS = 5
_COLUMNS = ("question", "graph", "nodes", "task", "level", "method", "variant", "score", "exact")


def _method(key: str) -> Method:
    return find_method(key) if is_built_in(key) else own_method(key)


def method_label(key: str) -> str:
    return "Best constant" if key == CONSTANT else _method(key).label


def league_of(key: str) -> str:
    """The best constant answer belongs to neither league, and is the floor of both."""
    return "Floor" if key == CONSTANT else _method(key).league.capitalize()


def by_league(keys: Iterable[str]) -> list[str]:
    """The keys in the tables' order: the reading league, retrieval, lookup, the constant."""
    leagues = ["Reading", "Retrieval", "Floor"]
    return sorted(
        dict.fromkeys(keys), key=lambda key: (leagues.index(league_of(key)), key == LOOKUP)
    )


def within(table: pd.DataFrame, scope: str) -> pd.DataFrame:
    return table if scope == "Overall" else table[table["level"].isin(SCOPES[scope])]


def _shared_questions(table: pd.DataFrame) -> pd.DataFrame:
    """Means are comparable only over the questions that every variant in the table has scored."""
    scored = table[table["score"].notna()]
    counts = scored["question"].value_counts()
    return scored[scored["question"].isin(counts.index[counts == scored["variant"].nunique()])]


def _paired(table: pd.DataFrame, baseline: pd.DataFrame) -> pd.DataFrame:
    earlier = baseline[["question", "score", "exact"]]
    return table.merge(earlier, on="question", suffixes=("", "_before"))


@dataclass(frozen=True, eq=False)
class Report:
    """Each table has a `method` column, and what `means` or `differences` gives for `value`."""

    run: Heading
    table: pd.DataFrame  # a row a trial, as the store's `trial_table` gives it
    lookups: Sequence[tuple[float, int]] = ()  # that floor's score and exact match, by question

    @cached_property
    def compared(self) -> pd.DataFrame:
        """The trials at the run's own settings, on the questions that all its methods scored."""
        table = self.table[[*_COLUMNS, "constant_score", "constant_exact", "answer_retrieved"]]
        return _shared_questions(table[~self.table["swept"]])

    @cached_property
    def methods(self) -> list[str]:
        return list(self.compared["method"].cat.remove_unused_categories().cat.categories)

    @cached_property
    def unit(self) -> str:
        return unit_of(self.compared)

    @cached_property
    def _with_floors(self) -> pd.DataFrame:
        once = self.compared.drop_duplicates("question")
        floors = [
            once.assign(method=CONSTANT, score=once.constant_score, exact=1.0 * once.constant_exact)
        ]
        if len(self.lookups):
            score, exact = np.array(self.lookups, dtype=float)[once["question"]].T
            floors.append(once.assign(method=LOOKUP, score=score, exact=exact))
        keys = by_league(
            [*self.methods, *(floor["method"].iloc[0] for floor in floors if len(once))]
        )
        typed = pd.CategoricalDtype(keys)
        own = self.compared.assign(method=self.compared["method"].cat.set_categories(keys))
        return pd.concat([own, *(floor.astype({"method": typed}) for floor in floors)])

    @cached_property
    def unscored(self) -> list[str]:
        """The methods whose prompts were all too long, which get no score and no test."""
        counts = self.statuses()
        return list(counts.index[counts["too_long"] == counts.sum(axis=1)])

    @property
    def scopes(self) -> list[str]:
        """The groups of tasks that the run has, widest first. "Overall" needs both kinds."""
        return ["Overall", *self.parts] if len(self.parts) > 1 else self.parts

    @cached_property
    def parts(self) -> list[str]:
        levels = set(self.compared["level"].unique())
        return [scope for scope in ("Macro", "Micro") if levels & {*SCOPES[scope]}]

    def _means(self, table: pd.DataFrame, by: Sequence[str], value: str) -> pd.DataFrame:
        return means(table, [*by, "method"], value, unit=self.unit)

    def by_scope(self, value: str) -> pd.DataFrame:
        """Each method's mean on macro, micro and all tasks, as in the paper's Table 1."""
        table = self._with_floors[["method", "level", self.unit, value]]
        parts = (self._means(within(table, s), [], value).assign(scope=s) for s in self.scopes)
        return pd.concat(parts, ignore_index=True)

    def by_task(self, value: str) -> pd.DataFrame:
        return self._means(self._with_floors, ["task"], value)

    def by_size(self, scope: str, value: str) -> pd.DataFrame:
        """Figure 4. Graphs are banded by their nodes, and a band's `size` is its graphs' mean."""
        sizes = self.compared.groupby("graph")["nodes"].first()
        count = max(2, min(_SIZE_BANDS, len(sizes) // 3))
        bands = (sizes.rank(method="min") - 1) * count // len(sizes)
        table = within(self._with_floors, scope)
        centres = sizes.groupby(bands).transform("mean").round(1)
        return self._means(table.assign(size=table["graph"].map(centres)), ["size"], value)

    @lru_cache(8)  # noqa: B019 (reports are cached anyway, and a page asks for the same twice)
    def versus(self, baseline: str, scope: str, value: str) -> pd.DataFrame:
        """Every other method against one, question by question. `lookup` can be that one."""
        table = within(self._with_floors[list(_COLUMNS)], scope)
        others = table[table["method"].isin({*self.methods} - {baseline})]
        return differences(_paired(others, table[table["method"] == baseline]), "method", value)

    def gains(
        self, steps: Sequence[tuple[str, str]], table: pd.DataFrame, value: str
    ) -> pd.DataFrame:
        """The differences for each (baseline, method) of `steps`, whose place is in `step`."""
        of = dict(iter(table[list(_COLUMNS)].groupby("method", observed=True)))
        pairs = [_paired(of[new], of[old]).assign(step=n) for n, (old, new) in enumerate(steps)]
        return differences(pd.concat(pairs), "step", value)

    @property
    def composite(self) -> pd.DataFrame:
        return self.compared[self.compared["level"] == "composite"]

    @property
    def definitions(self) -> list[Method]:
        by_key = {variant.method: variant for variant in self.run.variants}
        return [by_key[key].definition() for key in self.methods]

    def sweep(self, key: str, scope: str, value: str) -> pd.DataFrame:
        """Figures 6 and 7: GraphInsight at each `point` of one setting, with the others held."""
        points = self.run.settings.sweep_points(key, self.run.variants)
        table = self.table.loc[self.table["variant"].isin(list(points)), list(_COLUMNS)]
        table = within(_shared_questions(table), scope)
        return means(table.assign(point=table["variant"].map(points)), ["point"], value)

    def by_retrieval(self, method: str, value: str) -> pd.DataFrame:
        """All methods, split by whether `method`'s retrieval `stated` the question's answer."""
        own = self.compared[self.compared["method"] == method]
        table = self._with_floors
        stated = table["question"].isin(own.loc[own["answer_retrieved"], "question"])
        return self._means(table.assign(stated=stated), ["stated"], value)

    def costs(self) -> pd.DataFrame:
        """Each method's mean tokens and calls a question. `uncached` are sent and received."""
        columns = ["prompt_tokens", "cached_tokens", "reply_tokens", "steps"]
        table = self.table.loc[self.compared.index, ["method", *columns]]
        costs = table.astype({"method": str}).groupby("method", sort=False).mean()
        costs["uncached"] = costs.prompt_tokens - costs.cached_tokens.fillna(0) + costs.reply_tokens
        return costs.reindex(by_league(costs.index)).reset_index()

    def statuses(self) -> pd.DataFrame:
        """How many of each method's stored trials have each status."""
        table = self.table.loc[~self.table["swept"], ["method", "status"]]
        counts = table.groupby(["method", "status"], observed=True).size().unstack(fill_value=0)
        return counts.reindex(columns=list(STATUSES), fill_value=0)
