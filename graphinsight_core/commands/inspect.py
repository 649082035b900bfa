"""Say what was read from a graph file."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from graphinsight_core.commands import options
from graphinsight_core.commands.output import say, say_json
from graphinsight_core.encodings.lines import sentence
from graphinsight_core.graphs.summary import counted, headline, summarise


def configure(parser: ArgumentParser) -> None:
    options.add_file(parser)


def run(arguments: Namespace) -> int:
    reading = options.reading(arguments)
    graph, receipt, summary = reading.graph, reading.receipt, summarise(reading.graph)
    if arguments.json:
        say_json({"name": graph.name, **asdict(summary), **asdict(receipt)})
        return 0
    say(f"{graph.name}: {headline(graph)}")
    say(
        f"{counted(summary.self_loops, 'self-loop')}, "
        f"{counted(summary.parallel_edges, 'parallel edge')}, "
        f"{counted(summary.isolated_nodes, 'isolated node')}"
    )
    say(f"Format: {receipt.format}")
    for role in ("source", "target", "weight"):
        if column := getattr(receipt, role):
            say(f"{role.capitalize()}: {column}")
    for note in receipt.notes:
        say(f"Note: {note}")
    if graph.edges:
        say("\n  ".join(["First edges:", *map(sentence, graph.edges[:3])]))
    return 0
