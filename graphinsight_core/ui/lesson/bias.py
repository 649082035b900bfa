"""The lesson's first half: what a model loses of a text, how that is measured, and why."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np

from graphinsight_core.analysis.curves import wilson
from graphinsight_core.analysis.origins import ORIGINS, origins_against_chance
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
from graphinsight_core.ui.lesson.material import (
    CAPABLE_CURVE,
    SMALL_CURVE,
    credit,
    curve_of,
    ends_of,
    middle_of,
    percent,
    points,
    recording,
    trials_of,
)
from graphinsight_core.ui.lesson.pictures import (
    Guess,
    Scene,
    box,
    chart,
    excerpt,
    frames,
    lesson_only,
    marks,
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


def _typical(facts: Sequence[Sequence[Trial]]) -> Sequence[Trial]:
    """Of facts that were moved to the same places, the one that fared most like their average."""
    exact = np.array([[trial.grade.exact for trial in moves] for moves in facts], dtype=float)
    return facts[int(np.abs(exact - exact.mean(axis=0)).sum(axis=1).argmin())]


def place() -> Scene:
    by_question = groupby(trials_of(recording(SLIDING_FACT_RUN)), lambda each: each.question.text)
    facts = [list(moves) for _, moves in by_question]
    moves, average = _typical(facts), curve_of(SMALL_CURVE)
    total, question = len(moves[0].graph.edges), moves[0].question
    stops = {trial.question.evidence[0]: trial for trial in moves}
    series = {f"the average over {len(average.observations)} questions": points(average)}
    pictures = {}
    for at, trial in stops.items():
        so_far = {n / (total - 1): t.grade.exact if n <= at else None for n, t in stops.items()}
        pictures[f"{at + 1} of {total}"] = (
            marks(so_far)
            + chart(series, average.chance, drawn_to=(at + 4) / total)
            + box("pair", excerpt(trial.graph, at), reply(trial, "The model's reply"))
        )
    options = ("Nowhere: the facts are the same", "Near the ends", "In the middle")
    ends, middle = ends_of(average), middle_of(average)
    return Scene(
        f"We describe a graph to a language model in {total} sentences, one for each edge, and "
        f"ask: “{question.text}” One sentence holds the answer. Move it, and change nothing "
        "else.",
        Guess("Where does the model miss it most?", options, options[1 + (middle < ends)]),
        seen=frames("Drag the slider to move the fact. It is now sentence", pictures),
        explained=paragraphs(
            f"On average this small model is right {percent(ends)} of the time near the two ends, "
            f"but only {percent(middle)} in the middle. Weights are 1 to 5, so a blind guess gets "
            f"{average.chance:.0%}.",
            "This is positional bias. GraphInsight shows it on your own graphs and prompts, and "
            "tests what helps.",
        ),
        credit=credit(
            SLIDING_FACT_RUN,
            remark=f"Of {len(facts)} facts that we moved, this is the most typical.",
        ),
    )


def curve() -> Scene:
    small, larger, capable = map(curve_of, (SMALL_CURVE, _LARGER_CURVE, _CAPABLE_WEIGHTS))
    series = {"a small model": points(small), "one five times its size": points(larger)}
    return Scene(
        f"One fact proves little. So we shuffle the sentences of random graphs, ask for "
        f"{len(small.observations)} weights, and count the right answers at each place. Weights "
        f"are 1 to 5, so a blind guess is right {small.chance:.0%} of the time.",
        nearest_share(
            "How often is the small model right about facts in the middle?",
            (0.2, 0.5, 0.8),
            middle_of(small).mean,
        ),
        seen=chart(series, small.chance),
        explained=paragraphs(
            f"The small model gets {percent(ends_of(small))} in the first and last tenth, and "
            f"{percent(middle_of(small))} in the middle: a U. The larger one's U lies higher.",
            f"Each model has its own curve. A capable one, eight times the small one's size, gets "
            f"{percent(capable.accuracy)} of these, and fails only on harder questions.",
        )
        + lesson_only(
            paragraphs(
                "The shuffle is what makes this a measurement: a fact's place then says nothing "
                "about how hard it is. A 95% interval is where the true score probably lies."
            )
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
        seen=reply(trial, f"The fact is sentence {fact}, but it read sentence {source}")
        + sentences(trial.graph, styles)
        + tag("div", "quiet", "The fact is shaded. A wavy line marks what the model read instead."),
        explained=paragraphs(
            f"Of {len(origins)} wrong answers, {percent(stated)} are another sentence's weight. "
            f"{percent(seen)} of those sentences stand in the first or last tenth, where chance "
            f"would put {chance:.0%}.",
            f"A match is no proof, so we give each of those {len(traced)} sentences a new weight. "
            f"The answer follows it {percent(followed)} of the time, but {percent(strayed)} if "
            "another sentence gets that weight.",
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
    short, long = middle_of(shortest), middle_of(longest)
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
            f"The middle goes from {percent(long)} to {percent(short)}.",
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
