"""The table of methods, each composed of parts, and the methods that differ in just one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

from graphinsight_core.encodings.table import ENCODINGS, SENTENCES, Encoding, find_encoding
from graphinsight_core.errors import InputError
from graphinsight_core.methods.layout import WITH, Method, Retriever, Style
from graphinsight_core.methods.orders import (
    BY_ROW_AND_COLUMN,
    FITTED,
    OUR_ORDERS,
    PAPERS_ORDERS,
    PLACED,
    SOURCE,
)
from graphinsight_core.methods.prompts import worked_examples
from graphinsight_core.methods.reread import NO_ATTENTION, by_names, rereading
from graphinsight_core.methods.retrieval import (
    by_nodes,
    compact_base,
    focused,
    focused_or_degrees,
    papers_base,
    read_facts,
)
from graphinsight_core.methods.scan import scanning
from graphinsight_core.models.protocol import Model
from graphinsight_core.tasks.task import Level, Plan, Task


def _plan_at(level: Level, task: Task) -> Plan | None:
    return task.plan if task.level == level else None


agent = partial(_plan_at, "composite")  # the paper's: a hard question as several easy ones
_easier_steps = partial(_plan_at, "micro")  # a yes or a no, from degrees or lists of neighbours
_pieces = partial(_plan_at, "macro")  # the whole graph, a few sentences at a time


def with_encoding(method: Method, encoding: Encoding) -> Method:
    """The method itself if that is its encoding, or if it describes nothing."""
    if encoding is method.encoding or not method.needs_model:
        return method
    if encoding.fixed_places and method.order not in (SOURCE, BY_ROW_AND_COLUMN):
        raise InputError(
            f"The encoding {encoding.key} gives each edge a fixed place, "
            f"so it cannot follow the order of {method.key}."
        )
    order = BY_ROW_AND_COLUMN if encoding.fixed_places else method.order
    key = f"{method.key.partition(WITH)[0]}{WITH}{encoding.key}"
    label = f"{method.label} · {encoding.label}"
    return replace(method, key=key, label=label, encoding=encoding, order=order)


def crossed(methods: Iterable[Method], encodings: Sequence[str]) -> list[Method]:
    """Each method in each encoding. One that has an encoding of its own keeps to it."""
    found = []
    for method in methods:
        keys = encodings if method.encoding is SENTENCES else ()
        found += [with_encoding(method, find_encoding(key)) for key in keys] or [method]
    return list(_by_key(found).values())


def _by_key(methods: Iterable[Method]) -> dict[str, Method]:
    return {method.key: method for method in methods}


LOOKUP = "lookup"
REREAD, NAME_MATCH = "reread", "name_match"
_PAPERS_RETRIEVER = Retriever(papers_base, by_nodes)
# fmt: off
_METHODS = (
    Method("raw", "Raw order", "The edges stand in the order in which they were given.", SOURCE),
    Method(
        "graphinsight", "GraphInsight",
        "The paper's method puts the top subgraphs at the start and the end of the text. Code "
        "repeats facts from the middle beside the question, and splits hard questions into steps.",
        PLACED, retriever=_PAPERS_RETRIEVER, planners=(agent,),
    ),
    Method(
        "calibrated", "Calibrated",
        "Code looks up only the facts that a question needs, and splits it into easier ones. "
        "Facts that cannot be looked up stand where this model recalls best.",
        FITTED, retriever=Retriever(compact_base, focused),
        planners=(agent, _easier_steps, _pieces),
    ),
    Method(
        LOOKUP, "Lookup (no model)",
        "Code answers from the facts that Calibrated looks up. Any gain over this is the model's.",
        SOURCE, retriever=Retriever(compact_base, focused_or_degrees),
        planners=(agent, _easier_steps), reader=read_facts,
    ),
    Method(
        "scan", "Scan", "The model reads the text in short pieces, and code joins its answers.",
        SOURCE, planners=(scanning,),
    ),
    Method(
        REREAD, "Reread",
        "The model reads the whole text, then answers from the few sentences it attended to most.",
        SOURCE, planners=(rereading,), uses_heads=True,
    ),
    Method(
        NAME_MATCH, "Name match",
        "This is a check on Reread: code picks as many sentences, by the names in the question.",
        SOURCE, planners=(rereading,), uses_heads=True, matcher=by_names,
    ),
    Method(
        "reorder_only", "Reorder only",
        "The top subgraphs go to the start and the end of the text, and nothing is looked up.",
        PLACED,
    ),
    Method(
        "retrieval_only", "Retrieval only",
        "The edges keep their order. Code repeats the same facts as under GraphInsight.",
        SOURCE, retriever=_PAPERS_RETRIEVER,
    ),
    Method(
        "cot", "Chain of thought", "The model is asked to think step by step before it answers.",
        SOURCE, style=Style(opener="Let's think step by step."),
    ),
    Method(
        "few_shot", "Few-shot", "The model first sees questions and answers about another graph.",
        SOURCE, style=Style(worked_examples),
    ),
    Method(
        "bag", "Build a graph", "The model is asked to write out the graph before it answers.",
        SOURCE, style=Style(opener="Let's construct a graph with the nodes and edges first."),
    ),
    Method(
        "question_twice", "Question twice", "The question stands before the graph and after it.",
        SOURCE, style=Style(question_first=True),
    ),
    *PAPERS_ORDERS,
    *(
        Method(each.key, each.label, each.about, BY_ROW_AND_COLUMN, each)
        for each in ENCODINGS.values() if each.fixed_places
    ),
    *OUR_ORDERS,
)
# fmt: on
METHODS = _by_key(_METHODS)
# Apart from the others, since only samples that come with replies can have it.
LOGGED = Method("logged", "Logged", "The reply in your file is graded.", SOURCE, is_logged=True)
PAPER_METHODS = ("raw", "cot", "few_shot", "bag", "bfs", "dfs", "sp", "al", "am", "graphinsight")


def without(method: Method, part: str) -> Method:
    """The method less one part, under the same name; the method itself if it has none such."""
    retriever = method.retriever
    match part:
        case "order" if method.order is PLACED:
            return replace(method, order=SOURCE)
        case "retrieval":
            return replace(method, retriever=None)
        case "fit" if method.order is FITTED and retriever:
            papers = replace(retriever, choose_base=papers_base)
            return replace(method, order=PLACED, retriever=papers)
        case "focus" if retriever:
            return replace(method, retriever=replace(retriever, look_up=by_nodes))
    dropped = {"agent": agent, "steps": _easier_steps, "pieces": _pieces}.get(part)
    return replace(method, planners=tuple(p for p in method.planners if p is not dropped))


def _ablation(part: str, words: str, change: str) -> Method:
    key, label = f"calibrated-{part}", f"Calibrated without {words}"
    about = f"This is Calibrated with one part left out: {change}."
    return replace(without(METHODS["calibrated"], part), key=key, label=label, about=about)


ABLATIONS = _by_key(
    [
        _ablation("fit", "the fit", "it orders and stores the facts as GraphInsight does"),
        _ablation("focus", "focus", "it repeats every stored fact about the question's nodes"),
        _ablation("steps", "easier steps", "it asks simple yes-or-no questions directly"),
        _ablation("pieces", "pieces", "it reads the text whole, even to count or find a maximum"),
    ]
)


def with_agent(method: Method, on: bool) -> Method:
    has_own_plans = scanning in method.planners or method.uses_heads
    if on == (agent in method.planners) or has_own_plans:
        return method
    suffix, words = ("+agent", "with") if on else ("-agent", "without")
    switched = (
        replace(method, planners=(agent, *method.planners)) if on else without(method, "agent")
    )
    return replace(switched, key=method.key + suffix, label=f"{method.label} {words} the agent")


def same_but_for_agent(one: Method, other: Method) -> bool:
    return (_plain(one.key), one.encoding) == (_plain(other.key), other.encoding)


# What a run is offered: also each method with its agent switched.
RUN_METHODS = (
    METHODS
    | ABLATIONS
    | _by_key(with_agent(m, agent not in m.planners) for m in _METHODS if not m.reader)
)


def find_method(key: str) -> Method:
    """A method by its key; "+agent" or "-agent" after the key switches the agent.

    Last may come an encoding, as in "raw@json".

    >>> [agent in find_method(key).planners for key in ("raw+agent", "graphinsight-agent@json")]
    [True, False]
    """
    if WITH in key:
        name, _, encoding = key.partition(WITH)
        return with_encoding(find_method(name), find_encoding(encoding))
    if key == LOGGED.key:
        return LOGGED
    if not is_built_in(key):
        raise InputError(f"No method is called {key!r}: {', '.join(METHODS)}.")
    method = RUN_METHODS[_plain(key)]
    return method if method.key == key else with_agent(method, key.endswith("+agent"))


def is_built_in(key: str) -> bool:
    return key == LOGGED.key or _plain(key) in METHODS or _plain(key) in ABLATIONS


def _plain(key: str) -> str:
    return key.partition(WITH)[0].removesuffix("+agent").removesuffix("-agent")


def steps_that_add(methods: Sequence[Method], part: str) -> list[tuple[str, str]]:
    """The keys of each pair of these methods whose second is the first with this part added."""
    return [
        (less.key, more.key)
        for less, more in product(methods, repeat=2)
        if less.parts == without(more, part).parts != more.parts
    ]


def retrieving(methods: Iterable[Method]) -> list[str]:
    return [method.key for method in methods if method.retriever and not method.reader]


def need_a_model(methods: Iterable[Method]) -> bool:
    return any(method.needs_model for method in methods)


def obstacle_for(method: Method, model: Model) -> str:
    """Why a model cannot answer under a method; empty if it can."""
    return NO_ATTENTION if method.uses_heads and "attention" not in model.abilities else ""


def need_curves(methods: Iterable[Method]) -> bool:
    return any("curves" in method.settings_used for method in methods)
