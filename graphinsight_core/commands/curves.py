"""A probe's results, for the terminal."""

from graphinsight_core.analysis.curves import Measurement
from graphinsight_core.commands.output import say
from graphinsight_core.evaluation.datasets import CHANCE
from graphinsight_core.evaluation.probe import results
from graphinsight_core.store.runs import Run

_BAR = 25  # characters, at a recall of 1


def show_curves(run: Run) -> None:

    found = results(run)
    for made in found.measurements:
        say(f"{made.model} at {made.edges:,} edges; chance is {CHANCE:.2f}; 95% intervals")
        last = "Probability" if made.has_probabilities else ""
        say(f"{'Position':>9} {'n':>5}  {'Accuracy':<20} {last}".rstrip())
        for each in made.bins:
            span = f"{100 * each.start:g}–{100 * each.end:g}%"
            figures = "  ".join(map(str, filter(None, (each.accuracy, each.probability))))
            say(f"{span:>9} {each.n:>5}  {figures}  {'█' * round(_BAR * each.recall.mean)}")
        say(made.finding)
        if any(made.ends):
            say("Suggested: --alpha {:g} --beta {:g}".format(*made.ends))
        say("")
    for caveat in found.caveats:
        say(caveat)
    say(f"Stored as {run.name}.")


def curve_json(made: Measurement) -> dict[str, object]:
    bins = [
        {"start": each.start, "end": each.end, "n": each.n}
        | dict(zip(("accuracy", "low", "high"), each.accuracy, strict=True))
        | {"probability": each.probability and each.probability.mean}
        for each in made.bins
    ]
    alpha, beta = made.ends
    verdict = {"position_effect": made.has_effect, "p": made.p, "finding": made.finding}
    about = {"model": made.model, "edges": made.edges}
    return {"bins": bins, "alpha": alpha, "beta": beta, **verdict, **about}
