"""The lesson's first half: what a model loses of a text, how that is measured, and why."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

from graphinsight_core.analysis.curves import wilson
from graphinsight_core.analysis.origins import ORIGINS, origins_against_chance
from graphinsight_core.encodings.lines import sentence
from graphinsight_core.evaluation.curves import results
from graphinsight_core.evaluation.proof import reweighings, unused_weight
from graphinsight_core.evaluation.replay import load_trial, recorded_trial
from graphinsight_core.evaluation.reports import origins_of
from graphinsight_core.evaluation.trials import Trial
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.store.recordings import (
    CURVE_PREFIX,
    MISREAD_RUN,
    PROOF_RUN,
    SLIDING_FACT_RUN,
)
from graphinsight_core.tasks.answers import write_answer
from graphinsight_core.ui.lesson.material import (
    CAPABLE_CURVE,
    SMALL_CURVE,
    accuracy,
    credit,
    curve_of,
    points,
    recording,
    trials_of,
)
from graphinsight_core.ui.lesson.pictures import (
    Guess,
    Scene,
    box,
    chart,
    frames,
    nearest_share,
    network,
    paragraphs,
    reply,
    sentences,
)
from graphinsight_core.ui.shared.markup import tag

_LARGER_CURVE = f"{CURVE_PREFIX}SmolLM2-1.7B-Instruct"
_CAPABLE_WEIGHTS = f"{CAPABLE_CURVE}-weight"
_FIRST_LIT = 30
_THREE_DIGITS = 900  # how many such numbers there are


def text() -> Scene:
    graph, lit = example_graph("karate"), {_FIRST_LIT: "lit"}
    options = ("The picture", "Only the sentences", "Both")
    return Scene(
        f"A graph is a set of things, called nodes, and links between them, called edges. Here are "
        f"{len(graph.nodes)} members of a club. An edge is a friendship, and its weight is a "
        "number that says how strong it is. Click an edge or a sentence to find its partner.",
        Guess("We ask a language model about this graph. What does it get?", options, options[1]),
        shown=box("pair", network(graph, lit), sentences(graph, lit, "large")),
        explained=paragraphs(
            "A language model is a program that continues a text. So it is told the graph one edge "
            f"a sentence, {len(graph.edges)} in all, and then the question. That text is the "
            "prompt.",
            "A graph has no first or last edge, but a text does. Should the order matter?",
        ),
    )


def place() -> Scene:
    stops = {
        trial.question.evidence[0] + 1: trial for trial in trials_of(recording(SLIDING_FACT_RUN))
    }
    first, total = stops[min(stops)], max(stops)
    right = [at for at, trial in stops.items() if trial.grade.exact]
    wrong: dict[str, list[bool]] = {"Near the start": [], "In the middle": [], "Near the end": []}
    for at, trial in stops.items():
        wrong[list(wrong)[(at > 0.2 * total) + (at > 0.8 * total)]].append(not trial.grade.exact)
    never = "Nowhere: the facts are the same"
    worst = max(wrong, key=lambda part: fmean(wrong[part])) if len(right) < len(stops) else never
    pictures = {
        f"{at} of {total}": reply(
            trial, f"The model is {trial.attempt.exchanges[0].confidence:.0%} sure of its answer"
        )
        + sentences(trial.graph, {at - 1: "lit"})
        for at, trial in stops.items()
    }
    fact = sentence(first.graph.edges[min(stops) - 1])
    return Scene(
        f"One sentence says “{fact}” We ask a small model: “{first.question.text}” Then we move "
        "only that sentence, and ask again.",
        Guess("Where does the model miss it most often?", (never, *wrong), worst),
        seen=frames("Drag to move the sentence. It is number", pictures),
        explained=paragraphs(
            f"It is right at {len(right)} of the {len(stops)} places tried: as sentence "
            f"{', '.join(map(str, right))}. The facts never changed.",
            "This is positional bias: how well a model uses a fact depends on where it stands.",
        ),
        credit=credit(SLIDING_FACT_RUN, remark="One picked fact."),
    )


def curve() -> Scene:
    small, larger = curve_of(SMALL_CURVE), curve_of(_LARGER_CURVE)
    start, middle, end = (accuracy(small, *span).mean for span in ((0, 0.05), (), (0.95, 1)))
    series = {"The small model": points(small), "One five times its size": points(larger)}
    return Scene(
        f"One fact proves little. So we make random graphs of {small.edges} edges, shuffle their "
        f"sentences, ask for {len(small.observations)} weights, and count the right answers at "
        f"each place. Weights are 1 to 5, so a blind guess is right {small.chance:.0%} of the "
        "time.",
        nearest_share(
            "How often is the small model right about facts in the middle?", (0.2, 0.5, 0.8), middle
        ),
        seen=chart(series, small.chance),
        explained=paragraphs(
            f"It gets {start:.0%} at the very start, {middle:.0%} in the middle and {end:.0%} at "
            f"the very end: a U. The larger model's middle is {accuracy(larger).mean:.0%}. Each "
            "model has its own curve, and not every one is a U: a capable one, eight times the "
            f"small one's size, gets {accuracy(curve_of(_CAPABLE_WEIGHTS)).mean:.0%} of the middle "
            "here, and fails only on harder questions.",
            "The shuffle is what makes this a measurement: a fact's place then says nothing about "
            "how hard it is. A model's size is how many learned numbers it has, and a 95% interval "
            "is the range in which the true score probably lies.",
        ),
        credit=credit(SMALL_CURVE, _LARGER_CURVE, _CAPABLE_WEIGHTS),
    )


def instead() -> Scene:
    run = recording(MISREAD_RUN)
    origins = origins_of(run)
    traced = {case: load_trial(run, case) for case, origin in origins.items() if origin.sentences}
    from_an_end = (trial for case, trial in traced.items() if any(origins[case].shares[:1]))
    trial = next(t for t in from_an_end if 0.4 < t.question.evidence[0] / len(t.graph.edges) < 0.6)
    seen, chance = origins_against_chance(list(origins.values()))[ORIGINS[0]]
    stated = wilson([bool(origin.sentences) for origin in origins.values()])
    followed, strayed = (wilson(each) for each in _following(traced.values()))
    styles = {trial.question.evidence[0]: "lit", trial.read_instead[0]: "misread"}
    options = ("It makes a number up", "It takes another sentence's number")
    fact, source, edges = *(each + 1 for each in styles), len(trial.graph.edges)
    return Scene(
        f"Now the {edges} weights are different three-digit numbers. A made-up one would match "
        f"another sentence's only {(edges - 1) / (_THREE_DIGITS - 1):.0%} of the time.",
        Guess(
            "What does the model do when it misses the fact?", options, options[stated.mean > 0.5]
        ),
        seen=reply(
            trial,
            f"The truth is {write_answer(trial.question.truth or 0)}, in sentence {fact}. It read "
            f"sentence {source}.",
        )
        + sentences(trial.graph, styles)
        + tag("div", "quiet", "The fact is shaded. A wavy line marks what the model read instead."),
        explained=paragraphs(
            f"Of {len(origins)} wrong answers, {stated.mean:.0%} are another sentence's weight "
            f"(95% interval {stated.low:.0%} to {stated.high:.0%}). {seen.mean:.0%} of those "
            f"sentences stand in the first or last tenth, where chance would put {chance:.0%}.",
            f"A match is no proof, so we give each of those {len(traced)} sentences a new weight. "
            f"The answer follows it {followed.mean:.0%} of the time ({followed.low:.0%} to "
            f"{followed.high:.0%}), but {strayed.mean:.0%} if another sentence gets that weight.",
        ),
        credit=credit(MISREAD_RUN, remark="One picked case."),
    )


def _following(trials: Iterable[Trial]) -> list[list[bool]]:
    """Whether each answer follows a new weight in its suspected sentence, and in another."""
    run, follows = recording(PROOF_RUN), defaultdict(list)
    for trial in trials:
        for changed, case in reweighings(trial).items():
            again = recorded_trial(run, case)
            assert again, "every change is recorded"
            follows[changed].append(again.grade.answer == unused_weight(trial.graph))
    return list(follows.values())


def cause() -> Scene:
    shortest, *_, longest = made = results(recording(SMALL_CURVE)).measurements
    short, long = accuracy(shortest), accuracy(longest)
    options = ("Better", "Much the same", "Worse")
    outcome = 0 if short.low > long.high else 2 if short.high < long.low else 1
    return Scene(
        "Liu and others named this effect in 2023, in “Lost in the Middle: How Language Models Use "
        "Long Contexts”. They found it in large models that answered questions from documents.",
        Guess(
            f"With {shortest.edges} sentences, not {longest.edges}, how is the middle read?",
            options,
            options[outcome],
        ),
        seen=chart({f"{each.edges} sentences": points(each) for each in made}, longest.chance),
        explained=paragraphs(
            f"The middle goes from {long.mean:.0%} to {short.mean:.0%}.",
            "What other studies show: to choose its next word, a model decides how much each "
            "earlier word counts. That is attention, and there is a fixed amount of it. The first "
            "words and the latest often get more than their share, and the longer the text, the "
            "less is left for any other sentence.",
            "What is not known is why. It may be learned, since in human writing the opening and "
            "the last few words tell most. It may be built in, by reading from left to right and "
            "by the way that places are numbered. Our measurements cannot tell these apart.",
        ),
        credit=credit(SMALL_CURVE),
    )
