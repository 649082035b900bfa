"""The trials that a run still lacks, in the order in which they are best asked."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from graphinsight_core.experiments.runs.catalogue import Run
from graphinsight_core.experiments.runs.estimates import run_costs
from graphinsight_core.experiments.runs.graphsqa import Dataset
from graphinsight_core.experiments.runs.recording import restore_graph, restore_question
from graphinsight_core.experiments.trials import Case
from graphinsight_core.methods.layout import lay_out
from graphinsight_core.methods.table import find_method


@dataclass(frozen=True)
class Group:
    """The missing trials of one graph under one variant, which all share a description."""

    graph: int
    variant: int
    questions: tuple[int, ...]
    work: float


@dataclass(frozen=True)
class Job:
    trial_id: int
    case: Case
    work: float
    ends_group: bool


def missing_groups(run: Run, dataset: Dataset, scored: set[int]) -> list[Group]:
    """Graph by graph, so that a stopped run's methods are paired; like descriptions together."""
    on_graph = defaultdict(list)
    for number, question in enumerate(dataset.questions):
        on_graph[question.graph].append(number)
    count, sizes = len(run.variants), [len(g.nodes) + len(g.edges) for g in dataset.graphs]
    work = run_costs(run.settings, sizes, lambda n: restore_graph(dataset.graphs[n])).work
    keys = [find_method(each.method).description_key(each.settings) for each in run.variants]
    order = sorted(range(count), key=lambda variant: keys.index(keys[variant]))
    return [
        Group(graph, variant, left, work[graph, variant] * len(left) / len(questions))
        for graph, questions in on_graph.items()
        for variant in order
        if (left := tuple(q for q in questions if q * count + variant not in scored))
    ]


def failures_last(run: Run, groups: Sequence[Group], failed_at: Mapping[int, int]) -> list[Group]:
    """Otherwise prompts that always fail would end every resume before it reached the rest."""

    def latest_failure(group: Group) -> int:
        return max(failed_at.get(q * len(run.variants) + group.variant, 0) for q in group.questions)

    return sorted(groups, key=latest_failure)


def jobs(run: Run, dataset: Dataset, groups: Sequence[Group]) -> Iterator[Job]:
    current, graph = None, None
    for group in groups:
        if graph is None or group.graph != current:
            current, graph = group.graph, restore_graph(dataset.graphs[group.graph])
        variant = run.variants[group.variant]
        layout = lay_out(graph, find_method(variant.method), variant.settings)
        for number in group.questions:
            yield Job(
                number * len(run.variants) + group.variant,
                Case(layout, restore_question(graph, dataset.questions[number])),
                group.work / len(group.questions),
                ends_group=number == group.questions[-1],
            )


def take(queue: Iterator[Job], most: int, *, across_groups: bool) -> list[Job]:
    batch = []
    for job in queue:
        batch.append(job)
        if len(batch) == most or (job.ends_group and not across_groups):
            break
    return batch
