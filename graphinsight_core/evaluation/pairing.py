"""Two runs, paired question by question."""

from dataclasses import dataclass
from urllib.parse import urlencode

import pandas as pd

from graphinsight_core.analysis.report import method_label
from graphinsight_core.analysis.statistics import differences, verdict
from graphinsight_core.analysis.wording import p_value, with_interval
from graphinsight_core.errors import InputError
from graphinsight_core.graphs.summary import counted
from graphinsight_core.store.records import dump
from graphinsight_core.store.runs import Run
from graphinsight_core.store.table import trial_table
from graphinsight_core.store.trials import ShortTexts, load_dataset, short_texts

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
        before = dict(zip(self.pairs["method"], self.pairs["method_before"], strict=True))
        said = []
        for row in self.differences().itertuples():
            judged = verdict(row.mean, row.p_holm, row.units)
            said.append(
                f"On {counted(row.n, 'shared question')}, “{self.first.name}” "
                f"({method_label(before[row.method])}) is exact on {row.before:.2f} and "
                f"“{self.second.name}” ({method_label(row.method)}) on {row.after:.2f}. The "
                f"difference is {with_interval(row, '+')}: {judged}, p {p_value(row.p_holm)}. They "
                f"differ on {row.broke + row.fixed:,}: the first is right on {row.broke:,}."
            )
        return said

    def side_by_side(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """These pairs with their texts. Columns of the first run end in _a, the second's in _b."""
        earlier = short_texts(self.first, pairs["trial_before"])
        later = short_texts(self.second, pairs["trial"])

        def side(
            run: Run, texts: ShortTexts, row: dict[str, object], suffix: str
        ) -> dict[str, object]:
            figures = {name: row[name + suffix] for name in ("method", "score", "exact", "trial")}
            link = f"errors?{urlencode({'run': run.name, 'case': figures['trial']})}"
            written = {"reply": texts.reply, "answer": texts.answer, "case": link}
            return figures | written | {"exact": bool(figures["exact"])}

        rows = []
        for row in pairs.to_dict("records"):
            one, other = earlier[row["trial_before"]], later[row["trial"]]
            rows.append(
                {"sample": one.sample, "question": one.question, "truth": one.truth}
                | {f"{k}_a": v for k, v in side(self.first, one, row, "_before").items()}
                | {f"{k}_b": v for k, v in side(self.second, other, row, "").items()}
                | {"differs": row["exact"] != row["exact_before"]}
            )
        return pd.DataFrame(rows)


def pair_runs(first: Run, second: Run) -> Pairing:
    """Each method is set against itself. If the runs share none, their first methods are taken."""
    shared = [key for key in first.settings.keys if key in second.settings.keys]
    runs = first, second
    tables = [_scored(run, shared or run.settings.keys[:1]) for run in runs]
    keyed = [[table.assign(key=table["fingerprint"]) for table in tables]]
    if all(run.settings.source.has_users_order for run in runs):
        # Two versions of a pipeline ask the same questions, though they retrieve other facts.
        keyed.append(
            [_keyed_by_question(run, table) for run, table in zip(runs, tables, strict=True)]
        )
    pairs = max((_merged(*each, by_method=bool(shared)) for each in keyed), key=len)
    if pairs.empty:
        raise InputError(
            f"The runs {first.name!r} and {second.name!r} have scored no question in common. Runs "
            "are paired when they have the same samples, or the same graphs, tasks and seed."
        )
    return Pairing(first, second, pairs)


def _scored(run: Run, methods: list[str]) -> pd.DataFrame:
    table = trial_table(run)
    return table[table["method"].isin(methods) & ~table["swept"]].astype({"method": str})


def _keyed_by_question(run: Run, table: pd.DataFrame) -> pd.DataFrame:
    samples = load_dataset(run).samples
    keys = [dump([each.id, each.query.text, each.written_truth]) for each in samples]
    return table.assign(key=[keys[number] for number in table["question"]])


def _merged(earlier: pd.DataFrame, later: pd.DataFrame, *, by_method: bool) -> pd.DataFrame:
    def prepared(table: pd.DataFrame) -> pd.DataFrame:
        # A question that a run asks twice is paired first with first, and second with second.
        repeat = table.groupby(["key", "method"]).cumcount()
        under = table["method"] if by_method else ""
        return table[[*_COLUMNS, "key"]].assign(repeat=repeat, under=under).dropna(subset="score")

    on = ["key", "repeat", "under"]
    return prepared(later).merge(prepared(earlier), on=on, suffixes=("", "_before"))
