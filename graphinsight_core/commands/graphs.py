"""The commands about one graph: inspect, describe and ask."""

import random
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from graphinsight_core import api
from graphinsight_core.commands import options
from graphinsight_core.datasets.sample import MAX_EDGES, Sample
from graphinsight_core.encodings.lines import sentence
from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.diagnosis import answer_of
from graphinsight_core.evaluation.trials import Case, Trial, answer_case, lookup_trial
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.readers.reading import EDGE_ROLES, NODE_ROLES
from graphinsight_core.graphs.readers.refusals import listed
from graphinsight_core.graphs.summary import counted, headline, summarise
from graphinsight_core.methods.table import (
    LOOKUP,
    METHODS,
    crossed,
    find_method,
    need_curves,
    retrieving,
)
from graphinsight_core.models.protocol import Watch
from graphinsight_core.store.exports import readable_fields
from graphinsight_core.store.records import record_answer, record_sample
from graphinsight_core.tasks.answers import write_answer
from graphinsight_core.tasks.own import own_question
from graphinsight_core.tasks.questions import (
    Question,
    best_constant_on,
    make_question,
    random_question,
    relations_for,
)
from graphinsight_core.tasks.table import TASKS, find_task
from graphinsight_core.tasks.typed import nearest_question, typed_question
from graphinsight_core.terminal import complain, progress, say, say_json

_WHO_FINDS_THE_FACTS = {
    "reading": "The model has to find the facts itself.",
    "retrieval": "Code uses the question to pick facts for the model.",
}


def inspect_command(arguments: Namespace) -> None:
    """Say what was read from a graph file."""
    reading = options.reading(arguments)
    graph, receipt, summary = reading.graph, reading.receipt, summarise(reading.graph)
    if arguments.json:
        say_json({"name": graph.name, **asdict(summary), **asdict(receipt)})
        return
    say(f"{graph.name}: {headline(graph)}")
    say(
        f"{counted(summary.self_loops, 'self-loop')}, "
        f"{counted(summary.parallel_edges, 'parallel edge')}, "
        f"{counted(summary.isolated_nodes, 'isolated node')}"
    )
    say(f"Format: {receipt.format}")
    for what, values in (("Relations", summary.relations), ("Node types", summary.node_types)):
        if values:
            say(f"{what}: {listed(values)}")
    for role in EDGE_ROLES + NODE_ROLES:
        if column := getattr(receipt, role):
            say(f"{role.replace('_', ' ').capitalize()}: {column}")
    for note in receipt.notes:
        say(f"Note: {note}")
    if graph.edges:
        say("\n  ".join(["First edges:", *map(sentence, graph.edges[:3])]))


def describe_flags(parser: ArgumentParser) -> None:
    options.add_file(parser)
    parser.add_argument("--method", default="graphinsight", help=", ".join(METHODS))
    options.add_encoding(parser)
    options.add_method_settings(parser)
    options.add_model(parser)


def describe_command(arguments: Namespace) -> None:
    """Print the description that a method gives a model."""
    read, settings = options.reading(arguments), options.method_settings(arguments)
    if need_curves([find_method(arguments.method)]):
        settings["model"] = options.model(arguments)
    described = api.describe(read.graph, arguments.method, arguments.encoding, **settings)
    options.say_assumptions(read)
    if described.layout.fitted_to:
        complain(f"Fitted to {described.layout.fitted_to}.")
    if arguments.json:
        sentences = [each._asdict() for each in described.layout.sentences()]
        for each in [] if read.graph.relations else sentences:
            del each["relation"]
        say_json({"sentences": sentences})
    else:
        say(described.text)


def ask_flags(parser: ArgumentParser) -> None:
    options.add_file(parser)
    asked = parser.add_mutually_exclusive_group(required=True)
    asked.add_argument("--task", help=", ".join(TASKS))
    asked.add_argument("--question", metavar="TEXT", help="a question in your own words")
    about = "the nodes that the task asks about (default: random ones)"
    parser.add_argument("--nodes", nargs="*", metavar="NODE", help=about)
    parser.add_argument("--truth", metavar="ANSWER", help="the true answer to a --question")
    about = "the relations that the task asks about (default: the first at its node)"
    parser.add_argument("--via", nargs="+", default=(), metavar="RELATION", help=about)
    options.add_encoding(parser)
    parser.add_argument("--k", type=int, help="how many nodes or hops, for a task that asks for k")
    about = f"{options.METHODS_HELP} (default: raw graphinsight)"
    usual = ["raw", "graphinsight"]
    parser.add_argument("--methods", nargs="+", default=usual, metavar="METHOD", help=about)
    options.add_method_settings(parser)
    options.add_model(parser)


def ask_command(arguments: Namespace) -> None:
    """Ask a model about a graph under several methods, and compare with the truth."""
    read, settings = options.reading(arguments), options.method_settings(arguments)
    graph = read.graph
    question, model = _question(graph, arguments), options.model(arguments)
    encodings = [arguments.encoding] if arguments.encoding else []
    keys = (crossed([find_method(key)], encodings)[0].key for key in arguments.methods)
    layouts = [api.describe(graph, key, **settings, model=model).layout for key in keys]
    options.say_assumptions(read)
    with progress() as show:
        watch = Watch(on_progress=show)
        trials = [answer_case(model, Case(layout, question), watch) for layout in layouts]
    if arguments.json:
        say_json([trial_json(trial) for trial in trials])
    else:
        _report(question, trials)
    if failures := {trial.attempt.note for trial in trials if trial.attempt.status == "error"}:
        raise api.NotAnsweredError(" ".join(sorted(failures)))


def _question(graph: Graph, arguments: Namespace) -> Question:
    if arguments.question is not None:
        if arguments.nodes or arguments.via or arguments.k is not None:
            raise InputError("--nodes and --k go with --task; a typed question names its own.")
        question = typed_question(graph, arguments.question)
        if arguments.truth is not None:
            return own_question(graph, arguments.question, arguments.truth)
        if not question.query.task and (nearest := nearest_question(graph, question.text)):
            complain(f"Unscored, unless you give --truth. The nearest task asks: {nearest.text}")
        return question
    if arguments.truth is not None:
        raise InputError("--truth goes with --question; a task has its own.")
    if arguments.nodes is None and not arguments.via:
        return random_question(graph, arguments.task, random.Random(arguments.seed), arguments.k)
    task, nodes = find_task(arguments.task), arguments.nodes or ()
    relations = arguments.via or (relations_for(graph, task, nodes) if graph.relations else ())
    return make_question(graph, task.key, nodes, arguments.k, relations)


def trial_json(trial: Trial) -> dict[str, object]:
    """The fields of an exported trial, and what else is known of one that was just answered."""
    layout, attempt, record = trial.layout, trial.attempt, trial.record
    sample, query = record_sample(0, Sample(trial.graph, trial.question)), trial.question.query
    fields = readable_fields(
        trial.graph.name, sample, layout.method, layout.settings, trial.as_entry()
    )
    steps = [
        {
            "question": step.prompt.query.text,
            "prompt": step.prompt.text,
            "reply": step.reply,
            "reasoning": step.completion.reasoning,
            "second_turn": step.prompt.is_second_turn,
            "answer": record_answer(step.answer),
            "status": step.status,
        }
        for step in attempt.exchanges
    ]
    return fields | {
        "task": sample.query.task if query.is_known_task else None,
        "nodes": query.nodes,
        "relations": query.relations,
        "k": query.k,
        "league": layout.method.league,
        "calls": record.calls,
        "reasoning": "\n".join(step["reasoning"] for step in steps if step["reasoning"]),
        "note": attempt.note,
        "evidence_positions": sorted(layout.positions[list(sample.evidence)].tolist()),
        "read_instead": trial.read_instead,
        "steps": steps if attempt.plan or len(steps) > 1 else [],
        "model": trial.model.name,
        "engine": trial.model.engine,
        "precision": trial.model.precision,
        "curve": layout.fitted_to or None,
        **{f"{kind}_tokens": record.tokens(kind) for kind in ("prompt", "cached", "reply")},
        "seconds": round(trial.seconds, 3),
    }


def _report(question: Question, trials: list[Trial]) -> None:
    truth = "none: it matches no task" if question.truth is None else write_answer(question.truth)
    model = max(trials, key=lambda trial: trial.record.calls).model
    say(f"Question: {question.text}\nTruth:    {truth}\nModel:    {model}")
    for trial in trials:
        attempt = trial.attempt
        say(f"\n{trial.layout.method.key}: {trial.verdict}")
        say(f"  {_WHO_FINDS_THE_FACTS[trial.layout.method.league]} It took {trial.record.cost}.")
        if trial.layout.fitted_to:
            say(f"  Fitted to {trial.layout.fitted_to}.")
        for step in attempt.exchanges:
            if step.completion.reasoning:
                say(f"  Reasoning, not graded: {step.completion.reasoning}")
            if step.completion.text:
                say(f"  {'Restated:' if step.prompt.is_second_turn else 'Reply:'}  {step.reply}")
        if trial.grade.answer is not None:
            scored = f"score {trial.grade.score:.2f}, {'' if trial.grade.exact else 'not '}exact"
            say(f"  Answer: {write_answer(trial.grade.answer)} ({scored})")
        if trial.answer_retrieved:
            say("  The retrieved facts stated the answer.")
        if attempt.note and attempt.status != "error":
            say(f"  {attempt.note}")
    _say_baselines(trials)


def _say_baselines(trials: list[Trial]) -> None:
    """What can be had with no model: by looking the answer up, and by always giving one answer."""
    graph, question, task = trials[0].graph, trials[0].question, trials[0].question.query.task
    methods = [trial.layout.method for trial in trials]
    if not (task and question.query.is_known_task) or len(graph.edges) > MAX_EDGES:
        return
    if retrieving(methods) and LOOKUP not in (method.key for method in methods):
        floor = lookup_trial(graph, question, trials[0].layout.settings)
        say(f"\nWith no model, code alone ({LOOKUP}) answers {answer_of(floor)}: {floor.verdict}.")
    if task.level != "macro":
        best = best_constant_on(graph, task.key, question.query.k)
        say(f"Always answering {write_answer(best.answer)} scores {best.score:.2f} on this task.")
