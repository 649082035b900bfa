"""The lesson's second half: what can be done, what each remedy is worth, and what it costs."""

import networkx as nx
import numpy as np

from graphinsight_core.encodings.lines import sentence
from graphinsight_core.encodings.table import ENCODINGS
from graphinsight_core.evaluation.attention import recorded_attention
from graphinsight_core.evaluation.curves import FOUND, results
from graphinsight_core.evaluation.replay import load_trial, recorded_trial
from graphinsight_core.evaluation.trials import Case
from graphinsight_core.graphs.examples import FIRST_EXAMPLE, example_graph
from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.graphs.importance import rank_nodes
from graphinsight_core.methods.layout import lay_out
from graphinsight_core.methods.prompts import description
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import LOOKUP, METHODS, REREAD, with_encoding
from graphinsight_core.run_settings import SWEEPS
from graphinsight_core.store.recordings import COMPOSITE_RUN, RETRIEVAL_RUN
from graphinsight_core.store.table import trial_table
from graphinsight_core.tasks.answers import write_answer
from graphinsight_core.ui.lesson.material import (
    CAPABLE,
    CAPABLE_CURVE,
    CONTESTS,
    SMALL,
    SMALL_CURVE,
    cost_in_words,
    credit,
    curve_of,
    gain,
    gain_in_words,
    middle_of,
    percent,
    recording,
    standings,
)
from graphinsight_core.ui.lesson.pictures import (
    Guess,
    Scene,
    Score,
    box,
    frames,
    landing,
    lesson_only,
    nearest_share,
    network,
    network_of_shares,
    paragraphs,
    reply,
    scores,
)
from graphinsight_core.ui.shared.answer_html import heading_html, quote_html
from graphinsight_core.ui.shared.markup import tag

_TOY = Graph.from_edges(
    Edge(*ends) for ends in ["AB", "BC", "BD", "CD", "DE", "DF", "FG", "GH", "DG"]
)
_DAMPING = 0.85


def _helps_whom(question: str, method: str) -> Guess:
    options = ("Neither model", "Only the small one", "Only the capable one", "Both")
    small, capable = (gain(model, method).low > 0 for model in CONTESTS)
    return Guess(question, options, options[small + 2 * capable])


def pagerank() -> Scene:
    links = nx.to_numpy_array(nx.Graph([edge[:2] for edge in _TOY.edges]), _TOY.nodes)
    even = shares = np.full(len(links), 1 / len(links))
    rounds = {}
    for number in range(4):
        rounds[str(number)] = network_of_shares(_TOY, shares)
        shares = _DAMPING * (shares / links.sum(axis=1)) @ links + (1 - _DAMPING) * even
    settled, ranking = rank_nodes(_TOY, "pagerank")
    rounds["100, when nothing changes any more"] = network_of_shares(_TOY, settled)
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
    graph = example_graph(FIRST_EXAMPLE)
    settings = MethodSettings(curves=(curve_of(SMALL_CURVE).curve,))
    return Scene(
        "A subgraph is one node with its edges. The GraphInsight paper ranks them by PageRank, a "
        "measure of how central a node is. It moves the top ones, coloured here, to the text's "
        "head (its first α%) and tail (its last β%), and keeps γ% of the rest to look up later.",
        _helps_whom("Which model is clearly helped by the new order alone?", "reorder_only"),
        shown=landing(*(lay_out(graph, METHODS[key], settings) for key in ("raw", "graphinsight"))),
        seen=lesson_only(scores(standings({"reorder_only": "Reordered"}))),
        explained=paragraphs(
            "Reordering costs nothing. But every fact that moves to an end pushes another into the "
            "middle, and a question may be about any of them.",
            *(gain_in_words(model, "reorder_only") for model in CONTESTS),
        ),
        credit=credit(*CONTESTS.values()),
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
    made = curve_of(CAPABLE_CURVE)
    assert made.sides, "its sentences name the asked node on either side"
    first, second, _ = made.sides
    by_side = [Score("Asked node first", first), Score("Asked node second", second)]
    return Scene(
        "The same edges can be written down in many ways, called encodings. That matters too: the "
        f"capable model lists a node's neighbour {first.mean:.0%} of the time if their sentence "
        "names that node first.",
        nearest_share("And if it names that node second?", (0.4, 0.6, 0.8), second.mean),
        shown=frames("Drag to rewrite:", written),
        seen=scores({f"{CAPABLE}, on {len(made.observations)} neighbours": by_side}),
        explained=paragraphs(
            f"It falls from {percent(first)} to {percent(second)}. With one line per node, the "
            "asked node always comes first. In our smaller trials that mended most of this "
            "model's lists, and did nothing for the small model.",
            "It takes no more calls, but changes the length: an encoding that tells each edge at "
            "both its ends, or spells out its parts as JSON does, takes more tokens.",
        ),
        credit=credit(CAPABLE_CURVE),
    )


def reread() -> Scene:
    run = recording(f"{SMALL_CURVE}-{REREAD}")
    (compared,) = results(run).compared.values()
    found, again, whole, control = map(middle_of, compared.values())
    table = trial_table(run).query("0.2 <= position < 0.8")
    ours = table.query(f"method == '{REREAD}'")
    missed = table.query("method == 'raw' and exact == 0")
    mended = ours[ours.question.isin(missed.question)].query("exact == 1").iloc[0]
    trial = load_trial(run, int(mended.trial))
    at_first = load_trial(run, missed.index[missed.question == mended.question][0])
    attention = recorded_attention(trial)
    assert attention, "its heads were asked"
    cost = cost_in_words(ours.steps.mean(), (ours.prompt_tokens + ours.reply_tokens).mean())
    shown = [
        Score("Its heads find the fact", found),
        Score("It says it: whole text", whole),
        Score("It says it: rereading", again, cost),
        Score("Code picks, by name", control),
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
        + reply(at_first, "One picked case, from the whole text")
        + tag("div", "group", "Yet its heads had pointed at:")
        + box(
            "sheet",
            *(tag("div", "lit", sentence(trial.graph.edges[n])) for n in sorted(attention.picked)),
        )
        + reply(trial, "Rereading just that"),
        explained=paragraphs(
            f"They find a fact in the middle {percent(found)} of the time, where chance is "
            f"{compared[FOUND].chance:.0%}. Yet from the whole text the model says it only "
            f"{percent(whole)}, no better than a guess. Rereading gets {percent(again)}.",
            f"Code that matches the nodes' names picks better still, and gets {percent(control)}.",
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
        prompts[f"{gamma:g}%"] = sheet + reply(trial, "The model's reply")
    return Scene(
        "The paper also keeps a share, γ, of the middle's subgraphs outside the prompt. "
        "Code finds the question's nodes there, and repeats their facts just before the question. "
        "That is retrieval. Here we ask for a node's degree: how many edges it has.",
        _helps_whom("Which model is clearly helped by the whole method?", "graphinsight"),
        shown=frames("Drag to keep more for retrieval. γ is", prompts),
        seen=scores(standings({"graphinsight": "The paper's method"})),
        explained=paragraphs(
            *(gain_in_words(model, "graphinsight") for model in CONTESTS),
            "It costs a store, a few more tokens, and code that can tell what a question is about.",
        ),
        credit=credit(*CONTESTS.values(), remark="The slider has one picked question."),
    )


def agent() -> Scene:
    run = recording(COMPOSITE_RUN)
    table = trial_table(run).query("method == 'calibrated'")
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
            "step, and each step costs a call."
        ),
        credit=credit(COMPOSITE_RUN, remark="One picked case."),
    )


def lookup() -> Scene:
    labels = {"reorder_only": "Reordered", "graphinsight": "The paper's method"}
    groups = standings(labels | {"calibrated": "Ours: Calibrated", LOOKUP: "Its facts, no model"})
    raw, _, paper, ours, code, _ = (score.right for score in next(iter(groups.values())))
    return Scene(
        f"Here are the remedies side by side. The paper's method takes the small model from "
        f"{percent(raw)} to {percent(paper)}. Our own method, Calibrated, sends only the facts "
        f"that a question needs, and reaches {percent(ours)} with far fewer tokens.",
        nearest_share("How many does code get from those facts alone?", (0.1, 0.5, 0.9), code.mean),
        seen=scores(groups),
        explained=paragraphs(
            f"But code alone, with no model, gets {percent(code)} from those facts. So looking up "
            "explains nearly all of the gain: the model has not learned to read the middle.",
            "That is fine if you only want answers. But whenever a method retrieves, ask what the "
            "look-up scores by itself: only the rest is the model's.",
        ),
        credit=credit(*CONTESTS.values()),
    )
