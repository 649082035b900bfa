"""Two runs, paired question by question."""

from dataclasses import dataclass
from urllib.parse import urlencode

import pandas as pd

from graphinsight_core.analysis.report import method_label
from graphinsight_core.analysis.statistics import differences, unit_of
from graphinsight_core.analysis.wording import difference_in_words, p_value, with_interval
from graphinsight_core.errors import InputError
from graphinsight_core.graphs.summary import counted
from graphinsight_core.store.records import dump
from graphinsight_core.store.runs import Run
from graphinsight_core.store.table import trial_table
from graphinsight_core.store.trials import load_dataset, short_texts

_COLUMNS = ["trial", "question", "graph", "method", "score", "exact"]


@dataclass(frozen=True, eq=False)
class Pairing:
    """A difference is the second run's less the first's."""

    first: Run
    second: Run
    pairs: pd.DataFrame  # the second run's `_COLUMNS`, and the first's with the suffix _before

    @property
    def differing(self) -> pd.DataFrame:
        """The pairs in which only one answer is exact."""
        return self.pairs[self.pairs["exact"] != self.pairs["exact_before"]]

    def differences(self, value: str = "exact") -> pd.DataFrame:
        return differences(self.pairs, "method", value)

    def sentences(self) -> list[str]:
        """What each method's pairs show, in plain words. The statistics are in `test`."""
        before = dict(zip(self.pairs["method"], self.pairs["method_before"], strict=True))
        return [
            f"On {counted(row.n, 'shared question')}, “{self.first.name}” "
            f"({method_label(before[row.method])}) gets {row.before:.0%} right and "
            f"“{self.second.name}” ({method_label(row.method)}) {row.after:.0%}. "
            f"{difference_in_words(row, unit_of(self.pairs))} "
            f"They differ on {row.broke + row.fixed:,}: the first is right on {row.broke:,}."
            for row in self.differences().itertuples()
        ]

    @property
    def test(self) -> str:
        return " ".join(
            f"Under {method_label(row.method)}, the second less the first is "
            f"{with_interval(row, '+')}, with its 95% interval, and Wilcoxon's p is "
            f"{p_value(row.p_holm)}."
            for row in self.differences().itertuples()
        )

    def side_by_side(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """These pairs with their texts. Columns of the first run end in _a, the second's in _b."""
        first, second = _side(self.first, pairs, "_before"), _side(self.second, pairs, "")
        shared = ["sample", "question", "truth"]
        a, b = (side.drop(columns=shared) for side in (first, second))
        table = first[shared].join([a.add_suffix("_a"), b.add_suffix("_b")])
        return table.assign(differs=a["exact"] != b["exact"])


def _side(run: Run, pairs: pd.DataFrame, suffix: str) -> pd.DataFrame:
    """One run's half of the pairs, whose columns have this suffix, with a link to each case."""
    side = {name: pairs[name + suffix].tolist() for name in ("method", "score", "exact", "trial")}
    texts = short_texts(run, side["trial"])
    for name in ("sample", "question", "truth", "reply", "answer"):
        side[name] = [getattr(texts[trial], name) for trial in side["trial"]]
    side["case"] = [f"errors?{urlencode({'run': run.name, 'case': n})}" for n in side["trial"]]
    return pd.DataFrame(side).astype({"exact": bool})


def pair_runs(first: Run, second: Run) -> Pairing:
    """Each method is set against itself. If the runs share none, their first methods are taken."""
    shared = [key for key in first.settings.keys if key in second.settings.keys]
    runs = first, second
    # Two versions of a pipeline ask the same questions, though they retrieve other facts.
    are_pipelines = all(run.settings.source.has_users_order for run in runs)
    keys = ["fingerprint", "wording"] if are_pipelines else ["fingerprint"]
    earlier, later = (_scored(run, shared or run.settings.keys[:1], are_pipelines) for run in runs)
    pairs = max((_merged(earlier, later, key, by_method=bool(shared)) for key in keys), key=len)
    if pairs.empty:
        raise InputError(
            f"The runs {first.name!r} and {second.name!r} have scored no question in common. Runs "
            "are paired when they have the same samples, or the same graphs, tasks and seed."
        )
    return Pairing(first, second, pairs)


def _scored(run: Run, methods: list[str], with_wording: bool) -> pd.DataFrame:
    table = trial_table(run)
    if with_wording:
        samples = load_dataset(run).samples
        wordings = [dump([each.id, each.query.text, each.written_truth]) for each in samples]
        table["wording"] = [wordings[number] for number in table["question"]]
    return table[table["method"].isin(methods) & ~table["swept"]].astype({"method": str})


def _merged(earlier: pd.DataFrame, later: pd.DataFrame, key: str, by_method: bool) -> pd.DataFrame:
    def numbered(table: pd.DataFrame) -> pd.DataFrame:
        # A question that a run asks twice is paired first with first, and second with second.
        repeat = table.groupby([key, "method"]).cumcount()
        under = table["method"] if by_method else ""
        return table[[*_COLUMNS, key]].assign(repeat=repeat, under=under).dropna(subset="score")

    on = [key, "repeat", "under"]
    return numbered(later).merge(numbered(earlier), on=on, suffixes=("", "_before"))
