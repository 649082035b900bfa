"""The lesson's second half: what can be done, what each remedy is worth, and what it costs."""

from collections.abc import Sequence

import networkx as nx
import numpy as np

from graphinsight_core.encodings.lines import sentence
from graphinsight_core.encodings.table import ENCODINGS
from graphinsight_core.evaluation.attention import recorded_attention
from graphinsight_core.evaluation.curves import FOUND, results
from graphinsight_core.evaluation.replay import load_trial, recorded_trial
from graphinsight_core.evaluation.trials import Case
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.graphs.importance import rank_nodes
from graphinsight_core.methods.layout import lay_out
from graphinsight_core.methods.prompts import description
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import LOOKUP, METHODS, REREAD, with_encoding
from graphinsight_core.notebook import strip_html
from graphinsight_core.run_settings import SWEEPS
from graphinsight_core.store.recordings import COMPOSITE_RUN, MICRO_RUN, RETRIEVAL_RUN
from graphinsight_core.store.table import trial_table
from graphinsight_core.tasks.answers import write_answer
from graphinsight_core.ui.lesson.material import (
    CAPABLE,
    CAPABLE_CURVE,
    SMALL,
    SMALL_CURVE,
    Contest,
    accuracy,
    cost_in_words,
    credit,
    curve_of,
    gain,
    gains_in_words,
    recording,
    standings,
)
from graphinsight_core.ui.lesson.pictures import (
    Guess,
    Scene,
    Score,
    box,
    frames,
    nearest_share,
    network,
    paragraphs,
    reply,
    scores,
)
from graphinsight_core.ui.shared.answer_html import heading_html, quote_html
from graphinsight_core.ui.shared.markup import tag

_MICRO = {SMALL: MICRO_RUN, CAPABLE: "recorded-3B-micro"}
_TOY = Graph.from_edges(
    Edge(*ends) for ends in ["AB", "BC", "BD", "CD", "DE", "DF", "FG", "GH", "DG"]
)
_DAMPING = 0.85
_RAW, _CONSTANT = {"raw": "As it came"}, {"constant": "One fixed answer"}


def _on_micro(labels: dict[str, str]) -> list[Contest]:
    return [Contest(model, name, _RAW | labels | _CONSTANT) for model, name in _MICRO.items()]


def _helps_whom(question: str, contests: Sequence[Contest]) -> Guess:
    options = ("Neither model", "Only the small one", "Only the capable one", "Both")
    small, capable = (gain(each).low > 0 for each in contests)
    return Guess(question, options, options[small + 2 * capable])


def _credit(contests: Sequence[Contest], remark: str = "") -> str:
    return credit(*(each.recording for each in contests), remark=remark)


def pagerank() -> Scene:
    links = nx.to_numpy_array(nx.Graph([edge[:2] for edge in _TOY.edges]), _TOY.nodes)
    even = shares = np.full(len(links), 1 / len(links))
    rounds = {}
    for number in range(4):
        rounds[str(number)] = network(_TOY, shares=shares.tolist())
        shares = _DAMPING * (shares / links.sum(axis=1)) @ links + (1 - _DAMPING) * even
    settled, ranking = rank_nodes(_TOY, "pagerank")
    rounds["100, when nothing changes any more"] = network(_TOY, shares=settled.tolist())
    top = _TOY.nodes[ranking[0]]
    return Scene(
        "If only the ends of a text are read well, the most important facts should go there. Which "
        "are those? Put equally many walkers on every node. In each round, every walker follows "
        "one of its node's edges at random, and a few jump to any node.",
        Guess("Which node collects the most walkers?", ("A", "B", "D", "G"), top),
        shown=frames("Drag to let them walk. Round", rounds),
        explained=paragraphs(
            f"{settled.max():.0%} of them end up on {top}. A node's final share is its PageRank. "
            "It is high if many edges lead to the node, from nodes that are much visited "
            "themselves."
        ),
    )


def order() -> Scene:
    graph, contests = example_graph("karate"), _on_micro({"reorder_only": "Reordered"})
    paper, wide = MethodSettings(), MethodSettings(25, 25)
    orders = {
        "as it came": lay_out(graph, METHODS["raw"], paper),
        **{
            f"head α {each.alpha:g}%, tail β {each.beta:g}%": lay_out(
                graph, METHODS["reorder_only"], each
            )
            for each in (paper, wide)
        },
    }
    about = "A bar is a sentence, a colour is a block, and a taller bar has more PageRank."
    return Scene(
        "A 2024 paper, GraphInsight, gives each node its edges, as a block, and moves the blocks "
        "with most PageRank to the head, the first α% of the text, and the tail, its last β%. We "
        "try it on the small model and on the capable one.",
        _helps_whom("Which model is clearly helped, over many questions?", contests),
        shown=frames("Drag to reorder:", {name: strip_html(each) for name, each in orders.items()})
        + tag("div", "quiet", about),
        seen=scores(standings(contests)),
        explained=paragraphs(
            gains_in_words(contests),
            "It costs nothing. But every fact that moves to an end pushes another into the middle, "
            "and these questions are about any node, important or not.",
        ),
        credit=_credit(contests),
    )


def encoding() -> Scene:
    graph = Graph.from_edges(example_graph("karate").edges[n] for n in (0, 1, 16, 17))
    written = {
        ENCODINGS[key].label: tag("div", "sheet text", description(layout).text)
        for key in ("sentences", "incident", "triples", "json")
        for layout in [
            lay_out(graph, with_encoding(METHODS["raw"], ENCODINGS[key]), MethodSettings())
        ]
    }
    labels = {"raw": "A sentence an edge", "raw@incident": "One line per node"}
    short, long = "lists of neighbours in short texts", "lists of neighbours in long texts"
    small, *_, capable = contests = [
        Contest(SMALL, "recorded-360M-encodings", labels, short),
        Contest(CAPABLE, "recorded-3B-encodings", labels, short),
        Contest(CAPABLE, "recorded-3B-encodings-100-edges", labels, long),
    ]
    sides = curve_of(CAPABLE_CURVE).sides
    assert sides, "its sentences name the asked node on either side"
    return Scene(
        "The same edges can be written down in many ways, called encodings. With one line per "
        "node, all that is linked to a node, its neighbours, stands in one place.",
        _helps_whom("Which model clearly gains from one line per node?", [small, capable]),
        shown=frames("Drag to rewrite:", written),
        seen=scores(standings(contests)),
        explained=paragraphs(
            f"{gains_in_words([small])} In long texts, {gains_in_words([capable]).lower()}",
            f"Why? From sentences, the capable model lists a neighbour {sides.first.mean:.0%} of "
            f"the time if the asked node is named first, but {sides.second.mean:.0%} if it is "
            "named second. On its own line, a node always comes first.",
            "It takes no more calls, but changes the length: an encoding that tells each edge at "
            "both its ends, or spells out its parts as JSON does, takes more tokens.",
        ),
        credit=_credit(contests),
    )


def reread() -> Scene:
    run = recording(f"{SMALL_CURVE}-{REREAD}")
    (compared,) = results(run).compared.values()
    found, again, whole, control = (accuracy(made) for made in compared.values())
    table = trial_table(run).query("0.2 <= position < 0.8")
    ours = table.query(f"method == '{REREAD}'")
    missed = table.query("method == 'raw' and exact == 0").question
    trial = load_trial(run, ours[ours.question.isin(missed)].query("exact == 1").index[0])
    attention = recorded_attention(trial)
    assert attention, "its heads were asked"
    cost = cost_in_words(ours.steps.mean(), (ours.prompt_tokens + ours.reply_tokens).mean())
    shown = [
        Score("From the whole text", whole),
        Score("From its heads' picks", again, cost),
        Score("From picks by name", control),
    ]
    return Scene(
        "A model has hundreds of attention heads, which each look back over the text in their own "
        "way. A few point at the sentence that a question needs. We let those pick a few "
        "sentences, and ask again with only these.",
        nearest_share(
            f"The small model gets {whole.mean:.0%} of the middle right. How often do its heads "
            "pick the right sentence there?",
            (0.2, 0.5, 0.9),
            found.mean,
        ),
        seen=scores({f"{SMALL}, on {len(ours)} weights in the middle": shown})
        + tag("div", "quiet", "One picked case. Of the whole text, the heads chose:")
        + box(
            "sheet",
            *(tag("div", "lit", sentence(trial.graph.edges[n])) for n in sorted(attention.picked)),
        )
        + reply(trial, "Its answer from the picks"),
        explained=paragraphs(
            f"They pick it {found.mean:.0%} of the time (95% interval {found.low:.0%} to "
            f"{found.high:.0%}), where chance is {compared[FOUND].chance:.0%}. So the model finds "
            f"the fact, and then fails to say it. From the picks it gets {again.mean:.0%} right, "
            "and no code looks for the asked nodes.",
            f"The heads may only be matching names: if code does that instead, it gets "
            f"{control.mean:.0%}. And only a model that we run ourselves shows its attention.",
        ),
        credit=credit(run.name),
    )


def retrieval() -> Scene:
    run, graph = recording(RETRIEVAL_RUN), example_graph("karate")
    question, prompts = load_trial(run, 0).question, {}
    for gamma in SWEEPS["gamma"].points:
        layout = lay_out(graph, METHODS["graphinsight"], MethodSettings(gamma=gamma))
        trial = recorded_trial(run, Case(layout, question))
        assert trial, "every stop of the slider is recorded"
        sent = trial.attempt.exchanges[0].prompt
        facts = [tag("div", "lit", line.text) for line in sent.facts.section.lines()]
        shown = (
            [*facts[:3], tag("div", "lit", f"… and {len(facts) - 3} more")] if facts[3:] else facts
        )
        described = tag("div", "quiet", f"… the graph's {len(graph.edges)} sentences …")
        sheet = box("sheet", described, *shown, tag("div", "asked", sent.question))
        prompts[f"{gamma:g}%"] = sheet + reply(
            trial, f"The truth is {write_answer(question.truth or 0)}"
        )
    contests = _on_micro({"graphinsight": "The paper's method"})
    return Scene(
        "The paper also keeps a share, γ, of the middle's blocks in a store outside the prompt. "
        "Code finds the question's nodes there, and repeats their facts just before the question. "
        "That is retrieval. Here we ask for a node's degree: how many edges it has.",
        _helps_whom(
            "Which model is clearly helped by reordering and retrieval together?", contests
        ),
        shown=frames("Drag to store more. γ is", prompts),
        seen=scores(standings(contests)),
        explained=paragraphs(
            gains_in_words(contests),
            "It costs a store, a few more tokens, and code that can tell what a question is about.",
        ),
        credit=_credit(contests, "The slider has one picked question."),
    )


def agent() -> Scene:
    run = recording(COMPOSITE_RUN)
    table = trial_table(run).query("method == 'calibrated' and level == 'composite'")
    brief = table.query("exact == 1 and task == 'k_order_neighbors' and 3 <= steps <= 5")
    trial = load_trial(run, brief.sort_values(["steps", "edges"]).index[0])
    steps, (node,), states = trial.attempt.exchanges, trial.question.query.nodes, {}
    for count in range(1, len(steps) + 1):
        lit = {edge: "lit" for step in steps[:count] for edge in step.prompt.facts.edges}
        said = [quote_html(step.completion.prefill, step.completion.text) for step in steps[:count]]
        if count == len(steps):
            joined = (
                f"Join the lists, drop the nearer nodes: {write_answer(trial.grade.answer or 0)}"
            )
            said.append(heading_html(joined, trial.verdict))
        states[f"{count} of {len(steps)}"] = box(
            "pair", network(trial.graph, lit), box("stack", *said)
        )
    options = ("Code corrects it from the graph", "The final answer goes wrong")
    return Scene(
        f"Which nodes are exactly two edges from node {node}? The paper's agent is code that "
        "breaks such a question into easy ones, puts each to the model with its own retrieved "
        "facts, and combines the replies.",
        Guess("What if the model gets one step wrong?", options, options[1]),
        shown=frames("Drag to go on. Step", states),
        explained=paragraphs(
            "The agent never checks a reply against the graph, so it is only as good as its worst "
            f"step. With the retrieval of the last step it solves {table.exact.mean():.0%} of "
            f"{len(table)} many-step questions of {table.task.nunique()} kinds, at "
            f"{table.steps.mean():.0f} calls each."
        ),
        credit=credit(COMPOSITE_RUN, remark="One picked case."),
    )


def lookup() -> Scene:
    labels = {"graphinsight": "The paper's method", "calibrated": "Our retrieval"}
    contests = _on_micro(labels | {LOOKUP: "Its facts, read by code"})
    groups = standings(contests)
    *_, ours, code, _ = next(iter(groups.values()))
    return Scene(
        f"Our own retrieval hands over just the facts that a question needs. With it, the small "
        f"model gets {ours.right.mean:.0%} right. Has it learned to read? To find out, we take the "
        "model away, and let a few lines of code answer from the same facts.",
        nearest_share("How many are right with no model at all?", (0.1, 0.5, 0.9), code.right.mean),
        seen=scores(groups),
        explained=paragraphs(
            f"Code alone gets {code.right.mean:.0%}. So the look-up explains nearly all of the "
            "gain. The model has not learned to read the middle: in so short a prompt there is "
            "none.",
            "That is fine if you only want answers. But whenever a method retrieves, ask what the "
            "look-up scores by itself: only the rest is the model's.",
        ),
        credit=_credit(contests),
    )
