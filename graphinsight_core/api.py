"""The Python interface. The package exports its public names, and the commands call it too."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from os import PathLike
from typing import TYPE_CHECKING, Any

from graphinsight_core.datasets.probes import Probe
from graphinsight_core.encodings.table import OWN_ENCODING, SENTENCES, find_encoding
from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.curves import curves_of, model_name, results
from graphinsight_core.evaluation.decision import decision, diagnoses_of
from graphinsight_core.evaluation.diagnosis import EXPERIMENTS, Inquiry
from graphinsight_core.evaluation.estimates import progress_in_words
from graphinsight_core.evaluation.job import Job
from graphinsight_core.evaluation.own_functions import Scorer, check_scorer
from graphinsight_core.evaluation.probing import (
    ANYTHING,
    most_telling,
    next_probe,
    open_next_try,
    open_probe,
    probe_settings,
    step_in_words,
)
from graphinsight_core.evaluation.replay import load_trial
from graphinsight_core.evaluation.runs import Runner, check_model, create_run
from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.graphs.importance import OWN_MEASURE
from graphinsight_core.graphs.readers import ColumnError, ReadOptions, read_file
from graphinsight_core.methods.layout import Layout, lay_out
from graphinsight_core.methods.own import (
    own_encoding,
    own_lines,
    own_method,
    own_order,
    with_importance,
)
from graphinsight_core.methods.prompts import Prompt, build_prompt, description
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import find_method, need_curves, with_encoding
from graphinsight_core.models.function import FunctionModel
from graphinsight_core.models.protocol import Model
from graphinsight_core.notebook import description_html
from graphinsight_core.plans import (
    Method,
    RunPlan,
    check_graph,
    key_of,
    key_or_function,
    numbers,
    plan_run,
    several,
)
from graphinsight_core.store.database import open_store, storable
from graphinsight_core.store.exports import FLAT_COLUMNS, flat_rows, own_columns
from graphinsight_core.store.recordings import open_run
from graphinsight_core.store.remarks import set_diagnosis
from graphinsight_core.store.runs import Run, find_run, refreshed
from graphinsight_core.store.table import trial_table
from graphinsight_core.tasks.questions import Question
from graphinsight_core.tasks.typed import typed_question
from graphinsight_core.terminal import Show, complain, progress

if TYPE_CHECKING:
    from pandas import DataFrame

AnyModel = Model | Callable[[Any], str]
_PAPER = MethodSettings()
_POLL_SECONDS = 0.5
RESUMING = "What was finished is stored, and the same command or call goes on from there."


class NotAnsweredError(InputError):
    """The input was good, but the model failed or the work was stopped."""


def read_graph(
    path: str | PathLike[str], *, nodes_file: str | PathLike[str] | None = None, **options: Any
) -> Graph:
    """Read a graph file of any known format, or a folder of tables, or raise `InputError`.

    The options answer the reader's questions, or override its choices: `source`, `target`,
    `relation`, `weight` and the others of `ReadOptions`. A warning names whatever was left out.
    """
    try:
        reading = read_file(path, ReadOptions(**options), nodes_file)
    except ColumnError as error:
        raise error.with_options("{}=".format) from None
    if reading.receipt.left_out:
        warnings.warn(" ".join(reading.receipt.left_out), stacklevel=2)
    return reading.graph


@dataclass(frozen=True, eq=False, repr=False)
class Description:
    """A graph as a method writes it. In a notebook it draws its strip and its text."""

    layout: Layout

    @property
    def text(self) -> str:
        return description(self.layout).text

    @cached_property
    def edges(self) -> tuple[Edge, ...]:
        """As the text orders and turns them."""
        return tuple(self.layout.written[edge] for edge in self.layout.order.tolist())

    def __repr__(self) -> str:
        return f"<Description of {self.layout.graph!r} by {self.layout.method.key}>"

    def _repr_html_(self) -> str:
        return description_html(self.layout)


def describe(
    graph: Graph,
    method: str | Method = "graphinsight",
    encoding: str | Callable[[Edge], str] | None = None,
    *,
    alpha: float = _PAPER.alpha,
    beta: float = _PAPER.beta,
    gamma: float = _PAPER.gamma,
    measure: str | Callable[[Graph], Any] = _PAPER.measure,
    seed: int = _PAPER.seed,
    model: AnyModel | None = None,
    question: Question | None = None,
) -> Description:
    """The graph in a method's order, and in its own encoding unless another is named.

    `calibrated` is fitted to the curve of `model`, or else of the default model. `question` is
    for an order that needs one.

    >>> from graphinsight_core.graphs.examples import example_graph
    >>> describe(example_graph("karate")).text.splitlines()[1]
    'From node 33 to node 8 with weight 4;'
    """
    check_graph(graph)
    if isinstance(method, Method):
        order = own_order(method.name, method.order, graph, question.query if question else None)
        chosen = own_method(key_of(method), order)
    else:
        chosen = find_method(key_of(method))
    if encoding is not None:
        key, write = key_or_function(encoding, OWN_ENCODING)
        found = own_encoding(own_lines(write, graph), graph) if write else find_encoding(key)
        chosen = with_encoding(chosen, found)
    key, rank = key_or_function(measure, OWN_MEASURE)
    settings = MethodSettings(
        **numbers(alpha=alpha, beta=beta, gamma=gamma, seed=seed), measure=key
    )
    if need_curves([chosen]):
        settings = _with_curves(settings, _as_model(model))
    return Description(lay_out(with_importance(rank, graph) if rank else graph, chosen, settings))


def make_prompt(
    graph: Graph,
    question: str | Question,
    method: str | Method = "graphinsight",
    encoding: str | Callable[[Edge], str] | None = None,
    **settings: Any,
) -> Prompt:
    """The one prompt that puts a question directly, with no agent. `settings` are `describe`'s."""
    check_graph(graph)
    if not isinstance(question, str | Question):
        raise InputError(f"A question is text or a Question, not a {type(question).__name__}.")
    asked = typed_question(graph, question) if isinstance(question, str) else question
    if missing := [node for node in asked.query.nodes if node not in graph.index]:
        raise InputError(f"The graph has no node {missing[0]!r}.")
    layout = describe(graph, method, encoding, **settings, question=asked).layout
    return build_prompt(layout, asked.query)


def open_model(
    name: str | None = None,
    *,
    server: str | None = None,
    api_key: str | None = None,
    concurrency: int = 32,
) -> Model:
    """An embedded model, or with `server` one of that server's. Nothing is loaded or contacted yet.

    What is not given comes from GRAPHINSIGHT_MODEL, GRAPHINSIGHT_SERVER and GRAPHINSIGHT_API_KEY.
    """
    # The embedded model sets how torch's threads wait, which no mere import should do.
    from graphinsight_core.models.choice import given_choice, model_for

    return model_for(given_choice(name and str(name), server, api_key), concurrency)


def run(name: str, *, model: AnyModel | None = None, **settings: Any) -> "DataFrame":
    """Answer a run, store it under `name`, and give its trials as `load_run` does.

    What to ask: `samples` (a file, a list of dicts or a DataFrame) with `fact` and `directed`; or
    `graphs` (your own, or how many to generate) with `sizes`, `tasks`, `questions`,
    `questions_file`, `preset` and `seed`. How to ask: `methods`, `encoding`, `sweeps`, `alpha`,
    `beta`, `gamma`, `measure` and `scorer`. They mean what the flags of `graphinsight bench` do.

    The same call, or one with only the name and the model, resumes a run that was stopped.
    """
    plan, chosen = plan_run(**settings), _as_model(model)
    started = start_run(name, plan, chosen)
    with progress(always=True) as show:
        check_finished(finish_run(started, chosen, show, settings.get("scorer")))
    return load_run(name)


def load_run(name: str) -> "DataFrame":
    """A stored run or a recording: a row a trial, with the export's columns."""
    import pandas as pd

    stored = open_run(open_store(), name)
    columns = [*FLAT_COLUMNS, *own_columns(stored)]
    cells = ([_cell(row.get(column)) for column in columns] for row in flat_rows(stored))
    trials = pd.DataFrame(cells, columns=columns, dtype=object)
    # Answers keep their own types, so that a whole number stays one beside a missing answer.
    plain = trials.columns.difference(["answer", "truth", "diagnosis"])
    trials[plain] = trials[plain].infer_objects()
    trials["recorded"] = pd.to_datetime(trials["recorded"], utc=True)
    counts = dict.fromkeys(("prompt_tokens", "reply_tokens"), "Int64")
    return trials.astype({"score": float, "position": float, "exact": "boolean", **counts})


def probe(
    *,
    model: AnyModel | None = None,
    edges: int | Iterable[int] | None = None,
    graph: Graph | None = None,
    **settings: Any,
) -> "DataFrame":
    """Measure where a model recalls facts. Gives a row for each range of positions.

    `settings` are the flags of `graphinsight probe`: `questions`, `graphs`, `ask`, `method`,
    `encoding`, `seed` and `name`. The table's `attrs` hold the `finding` and the run's `name`.
    """
    import pandas as pd

    lengths = () if edges is None else tuple(map(int, several(edges)))
    with progress(always=True) as show:
        stored = most_telling(measure_curve(_as_model(model), show, lengths, graph, **settings))
    made = results(stored).measurements
    rows = ({"edges": m.edges, **each.flat(), "chance": m.chance} for m in made for each in m.bins)
    table = pd.DataFrame(rows)
    table.attrs = {"name": stored.name, "finding": " ".join(f"{m.finding} {m.test}" for m in made)}
    return table


def diagnose(
    name: str,
    *,
    model: AnyModel | None = None,
    most: int | None = None,
    scorer: Scorer | None = None,
) -> "DataFrame":
    """Run "Why wrong?" on a run's wrong answers, or on `most` of them. The same call resumes.

    Gives those trials as `load_run` does, with each one's `verdict` and a column an experiment that
    says whether it gave the right answer. The table's `attrs` hold the `decision`.
    """
    stored = open_run(open_store(), name)
    with progress(always=True) as show:
        if problem := finish_diagnosis(stored, _as_model(model), show, most, scorer):
            raise NotAnsweredError(f"{problem} {RESUMING}")
    found, trials = diagnoses_of(stored), load_run(name)
    table = trials[trials["trial"].isin(found) & (trials["verdict"] != "")].reset_index(drop=True)
    for experiment in EXPERIMENTS:
        outcomes = (found[case].outcome(experiment) for case in table["trial"])
        table[experiment] = [each and each.exact for each in outcomes]
    table = table.astype(dict.fromkeys(EXPERIMENTS, "boolean"))
    table.attrs = {"decision": " ".join(decision(found.values(), stored))}
    return table


def compare(first: str, second: str) -> "DataFrame":
    """Two runs side by side: a row for each question that both have scored.

    Columns of the first run end in _a, and the second's in _b. `differs` marks the questions that
    only one got right. The table's `attrs` hold the `finding`, and the `difference` by method.
    """
    from graphinsight_core.evaluation.pairing import pair_runs  # it imports pandas

    pairing = pair_runs(open_run(open_store(), first), open_run(open_store(), second))
    table = pairing.side_by_side(pairing.pairs)
    figures = pairing.differences().set_index("method")[["mean", "low", "high", "p", "n"]]
    table.attrs = {"finding": " ".join(pairing.sentences()), "difference": figures.to_dict("index")}
    return table


# The steps of the functions above, which the commands take one by one so that they can print.


def start_run(name: str, plan: RunPlan, model: Model) -> Run:
    """The stored run of this name, made first if there is none."""
    store, settings = open_store(), plan.settings
    if plan.is_default and (stored := find_run(store, name)):
        return stored
    if settings.need_curves:
        settings = replace(settings, method_settings=_with_curves(settings.method_settings, model))
    return create_run(store, name, settings, model.info, plan.given, plan.functions)


def finish_run(current: Run, model: Model, show: Show, scorer: Scorer | None = None) -> Run:
    """Answer what it lacks. If it is then unfinished, its `problem` says why, or it was stopped."""
    if not current.unanswered:
        check_model(current, model)
        return replace(current, problem="")
    runner = Runner(current, model, scorer)
    _wait_for(runner, lambda: show(progress_in_words(refreshed(current)), None))
    return runner.outcome()


def check_finished(current: Run) -> None:
    if current.problem or not current.finished:
        raise NotAnsweredError(f"{current.problem or 'The run was stopped.'} {RESUMING}")


def measure_curve(
    model: Model,
    show: Show,
    edges: Sequence[int] = (),
    graph: Graph | None = None,
    *,
    questions: int = Probe.questions,
    graphs: int = Probe.graphs,
    ask: str | None = None,
    method: str = "raw",
    encoding: str | None = None,
    seed: int = 0,
    name: str = "",
) -> list[Run]:
    """A probe, and the tries that follow it while it is too easy or too hard for the model."""
    if graph and edges:
        raise InputError("--edges is for generated graphs: a graph of your own has its own length.")
    first = Probe(tuple(edges) or Probe.edges, questions, graphs, ask or Probe.asks, seed=seed)
    first, own = (first.on_own_graph(graph), [graph]) if graph else (first, [])
    settings = probe_settings(first, method, encoding or SENTENCES.key)
    may_change = [each for each, given in zip(ANYTHING, (ask, edges), strict=True) if not given]
    opened = open_probe(open_store(), settings, model, name, own)
    if graph and not graph.weighted:
        complain("The graph has no weights, so the probe lends it some, from 1 to 5, to ask about.")
    tries = [finish_run(opened, model, show)]
    while following := next_probe(last := tries[-1], may_change, own):
        difficulty = results(last).measurements[0].difficulty
        complain(f"{last.name} was {difficulty}. {step_in_words(last, following)}.")
        tries.append(finish_run(open_next_try(last, following, model, own), model, show))
    check_finished(tries[-1])
    if not results(tries[0]).measurements:
        raise InputError("No description fitted the model's context. Try fewer --edges.")
    return tries


def finish_diagnosis(
    stored: Run, model: Model, show: Show, most: int | None = None, scorer: Scorer | None = None
) -> str:
    """Examine the cases that have no verdict yet. Gives the reason if it ended early."""
    from graphinsight_core.analysis.errors import sample_cases  # it imports pandas

    if most is not None and most < 1:
        raise InputError(f"The number of wrong answers to examine must be 1 or more, not {most}.")
    check_scorer(stored, scorer)
    table, done = trial_table(stored), diagnoses_of(stored)
    examined = sum(each.verdict is not None for each in done.values())
    wrong, right = sample_cases(
        table[~table.swept], max(0, most - examined) if most else len(table), done
    )
    if not (cases := sorted([*wrong, *right])):
        return ""
    check_model(stored, model)
    load = partial(load_trial, stored, scorer=scorer)
    inquiry = Inquiry(
        model, cases, load, lambda case, made: set_diagnosis(stored, case, asdict(made))
    )
    _wait_for(inquiry, lambda: show(f"{len(inquiry.results):,} of {len(cases):,} cases", None))
    return inquiry.problem


def _wait_for(job: Job[Any], show: Callable[[], None]) -> None:
    try:
        while not job.wait(_POLL_SECONDS):
            show()
        show()
    except KeyboardInterrupt:
        complain(f"Stopped. {RESUMING}")
        raise
    finally:  # the work has ended before the caller goes on
        job.stop()
        job.wait()


def _as_model(model: Any) -> Model:
    if model is None or hasattr(model, "open_queue"):
        return model or open_model()
    if not callable(model):
        raise InputError(
            f"A model comes from open_model or is a function, not a {type(model).__name__}."
        )
    return FunctionModel(model)


def _with_curves(settings: MethodSettings, model: Model) -> MethodSettings:
    return replace(settings, curves=curves_of(open_store(), model_name(model)))


def _cell(value: Any) -> Any:
    """Lists as in JSON, and no lone surrogate, which pandas cannot hold."""
    if isinstance(value, tuple):
        return [*map(_cell, value)]
    return storable(value) if isinstance(value, str) else value
