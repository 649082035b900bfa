"""What one method's answers show about the user's own prompts, with no model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd

from graphinsight_core.analysis.curves import effect_p, noise_in_words, p_in_words, sides_of, wilson
from graphinsight_core.analysis.origins import ORIGINS, origins_against_chance
from graphinsight_core.analysis.wording import summary
from graphinsight_core.errors import STATUS_LABELS
from graphinsight_core.evaluation.curves import neighbours_listed, strangers_listed
from graphinsight_core.evaluation.reports import MOST_TRACED, origins_of, report_of
from graphinsight_core.graphs.graph import Edge
from graphinsight_core.graphs.summary import counted
from graphinsight_core.store.records import Dataset
from graphinsight_core.store.runs import Run, cached_by_run
from graphinsight_core.store.table import trial_table
from graphinsight_core.store.trials import entries, load_dataset
from graphinsight_core.tasks.table import task_label

POSITION = "Evidence at"
_FIFTHS = ("0–20%", "20–40%", "40–60%", "60–80%", "80–100%")
_MOST_GROUPS = 12  # of a column that is worth grouping by
_CORRELATION = (
    "These prompts were not shuffled, so this is a correlation. “Why wrong?” (the command "
    "diagnose) tests whether position is the cause."
)


class _Said(NamedTuple):
    """Something in plain words, and the statistical test behind it, if it has one."""

    words: str
    test: str = ""


@dataclass(frozen=True, eq=False)
class Findings:
    method: str
    headline: str
    fault: str  # whether the wrong answers are the retriever's fault or the reader's
    sentences: tuple[str, ...]
    test: str  # the tests behind those sentences, with their p-values; empty if there are none
    # By what they are split by: a row a group, with its n, right, mean, low, high and chance.
    splits: Mapping[str, pd.DataFrame]

    def table(self, by: str) -> pd.DataFrame:
        return pd.DataFrame(
            {
                by: row.group,
                "Exact": f"{row.right:,} of {row.n:,}",
                "Share, with 95% interval": f"{row.mean:.2f} ({row.low:.2f} to {row.high:.2f})",
                "Best constant": f"{row.chance:.2f}",
            }
            for row in self.splits[by].itertuples()
        )

    def as_text(self) -> str:
        tables = (self.table(by).to_string(index=False) for by in self.splits)
        lines = filter(None, [f"{self.headline}. {self.fault}", *self.sentences, self.test])
        return "\n\n".join(["\n".join(lines), *tables])


def results_in_words(run: Run) -> str:
    """The scores, and for the user's own samples what their answers show."""
    found = findings_of(run) if run.settings.source.has_users_order else None
    return "\n\n".join([summary(report_of(run)), *([found.as_text()] if found else [])])


@cached_by_run(4)
def findings_of(run: Run) -> Findings | None:
    """Of the logged replies, or else of the run's first method. None while nothing is scored."""
    table, keys = trial_table(run), run.settings.keys
    method = next((key for key in ("logged", "raw") if key in keys), keys[0])
    table = table[(table["method"] == method) & ~table["swept"] & table["exact"].notna()]
    if table.empty:
        return None
    dataset = load_dataset(run)
    samples = [dataset.samples[number] for number in table["question"]]
    table = table.assign(lacking=[sample.lacks_evidence for sample in samples])
    # Evidence that is spread over the text has no one position.
    placed = table[table["region"].isin(("head", "middle", "tail"))]
    fifths = pd.cut(placed["position"], np.linspace(0, 1, 6), labels=_FIFTHS)
    groups = {
        POSITION: fifths,
        "Task": table["task"].astype(str).map(task_label),
        "Facts in the prompt": _length_bands(table["edges"]),
    }
    for column in dict.fromkeys(name for sample in samples for name in sample.columns):
        values = pd.Series(
            [str(each.columns.get(column, ""))[:60] for each in samples], table.index
        )
        if values.nunique() <= min(_MOST_GROUPS, len(table) // 2):
            groups.setdefault(column, values)
    splits = {by: _split(table, each) for by, each in groups.items() if each.nunique() > 1}
    wrong = table[(table["status"] == "ok") & (table["exact"] == 0)]
    tested = [*_of_position(placed, fifths), *_of_sides(run, dataset, table)]
    sentences = *_of_the_rest(table), *(each.words for each in tested), *_of_origins(run, wrong)
    test = " ".join(each.test for each in tested if each.test)
    headline = f"{len(wrong):,} of {len(table):,} answers were wrong"
    return Findings(method, headline, _whose_fault(wrong), sentences, test, splits)


def _length_bands(facts: pd.Series) -> pd.Series:
    """The shortest, middle and longest third of the prompts."""
    thirds = (facts.rank(method="min") - 1) * 3 // len(facts)
    spans = facts.groupby(thirds).agg(["min", "max"])
    labels = [f"{least:,} to {most:,}" for least, most in spans.itertuples(index=False)]
    return thirds.map(dict(zip(spans.index, labels, strict=True))).astype(
        pd.CategoricalDtype(labels)
    )


def _split(table: pd.DataFrame, groups: pd.Series) -> pd.DataFrame:
    return pd.DataFrame(
        {"group": group, "n": len(rows), "right": int(rows["exact"].sum())}
        | wilson(rows["exact"].astype(bool).tolist())._asdict()
        | {"chance": rows["constant_exact"].mean()}
        for group, rows in table.groupby(groups, observed=True)
    )


def _whose_fault(wrong: pd.DataFrame) -> str:
    lacking, missed = int(wrong["lacking"].sum()), int((wrong["evidence"] > 0).sum())
    causes = {
        "the evidence was not in the prompt (the retriever's fault)": lacking,
        "the evidence was there and was missed (the reader's fault)": missed,
        "it is not known which facts were needed": len(wrong) - lacking - missed,
    }
    said = "; in ".join(f"{count:,} {cause}" for cause, count in causes.items() if count)
    return f"In {said}." if said else ""


def _of_the_rest(table: pd.DataFrame) -> Iterator[str]:
    right, chance = int(table["exact"].sum()), table["constant_exact"].mean()
    share = f"{right / len(table):.0%}; each task's commonest answer gets {chance:.0%}"
    statuses = table["status"].value_counts()
    unread = [
        f"{statuses[key]:,} {label.lower()}"
        for key, label in STATUS_LABELS.items()
        if statuses[key]
    ]
    yield f"{right:,} were right ({share})" + (f", and {', '.join(unread)}." if unread else ".")
    if len(silent := table[(table["status"] != "ok") & (table["exact"] == 0)]):
        lacking, present = silent["lacking"].sum(), (silent["evidence"] > 0).sum()
        yield (
            f"Of the replies from which no answer was read, {present:,} had the evidence in their "
            f"prompts and {lacking:,} did not."
        )
    if bare := int((table["edges"] == 0).sum()):
        yield f"No facts were found in {counted(bare, 'prompt')}, which cannot be diagnosed."


def _of_position(placed: pd.DataFrame, fifths: pd.Series) -> Iterator[_Said]:
    at_an_end = fifths.isin((_FIFTHS[0], _FIFTHS[-1]))
    if at_an_end.nunique() < 2:
        return
    ends, middle = (placed.loc[rows, "exact"] for rows in (at_an_end, ~at_an_end))
    p = effect_p(at_an_end.to_numpy(dtype=int), placed["exact"].to_numpy())
    yield _Said(
        f"With the evidence in the first or last fifth of the facts, {ends.mean():.0%} of "
        f"{len(ends):,} answers were right; in between, {middle.mean():.0%} of {len(middle):,}. "
        f"{noise_in_words(p)} {_CORRELATION}",
        f"A permutation test of the ends against the middle gives {p_in_words(p)}.",
    )


def _of_sides(run: Run, dataset: Dataset, table: pd.DataFrame) -> Iterator[_Said]:
    """For questions whose answer is one node's neighbours."""

    def asks_for_neighbours(number: int) -> bool:
        record = dataset.samples[number]
        if len(record.query.nodes) != 1 or not isinstance(record.truth, tuple):
            return False
        graph, (node,) = dataset.sample(number).graph, record.query.nodes
        return not graph.directed and set(record.truth) == set(graph.neighbors(node))

    table = table.sample(min(len(table), MOST_TRACED), random_state=0).sort_index()
    chosen = table.index[[asks_for_neighbours(number) for number in table["question"]]]
    seen, grouped, strangers = [], [], []
    for entry in entries(run, chosen, with_descriptions=False):
        layout = dataset.layout(entry.sample, run.variants[entry.variant])
        sample = dataset.sample(entry.sample)
        seen += neighbours_listed(sample.question, entry, layout)
        strangers.append(strangers_listed(sample, entry))
        grouped.append(_stand_together([layout.written[edge] for edge in entry.order]))
    if sides := sides_of(seen):
        listed, possible = np.sum(strangers, axis=0)
        yield _Said(
            f"{sides.in_words()} A node that is no neighbour is listed "
            f"{listed / (possible or 1):.0%} of the time.",
            f"A permutation test of the asked node's side, {sides.first.mean:.2f} when first and "
            f"{sides.second.mean:.2f} when second, gives {p_in_words(sides.p)}.",
        )
        if np.mean(grouped) > 0.5:
            yield _Said(
                "Order is confounded with that: the facts are sorted by their first node, so those "
                "that name a node first also stand together, and the others are scattered."
            )


def _stand_together(edges: Sequence[Edge]) -> bool:
    sources = [source for source, _ in groupby(edge.source for edge in edges)]
    return len(sources) == len(set(sources))


def _of_origins(run: Run, wrong: pd.DataFrame) -> Iterator[str]:
    origins = [each for case, each in origins_of(run).items() if case in wrong.index]
    if stated := sum(bool(each.sentences) for each in origins):
        said = f"Of {counted(len(origins), 'wrong answer')} that a fact could state, "
        said += f"{stated:,} stand in another fact of the prompt."
        if shares := origins_against_chance(origins):
            seen, chance = shares[ORIGINS[0]]
            said += f" Of those, {seen.mean:.0%} come from the first or last tenth, "
            said += f"against {chance:.0%} by chance."
        yield said
