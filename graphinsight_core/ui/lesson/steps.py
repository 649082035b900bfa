"""The lesson's steps, the tour that is a short path through them, and both as one file."""

from collections.abc import Callable
from functools import cache
from html import escape
from threading import Lock

from graphinsight_core.locations import ASSETS
from graphinsight_core.ui.lesson import bias, remedies
from graphinsight_core.ui.lesson.pictures import Guess, Scene, box, paragraphs
from graphinsight_core.ui.shared.components import Row, View, standalone_html
from graphinsight_core.ui.shared.markup import facts_html

_RECAP = {
    "Positional bias": "How well a model uses a fact depends on where it stands in the text.",
    "To measure it": "Shuffle the facts, ask about each place, and compare with a blind guess.",
    "Its cause": "Attention often favours both ends. Whether that is learned or built in is still "
    "open.",
    "Reorder": "Free, but some facts must stand in the middle, and here it gave no gain.",
    "Rewrite": "Puts what belongs together in one place. It changes the length, and needs a model "
    "that can use it.",
    "Reread": "The model's own attention finds the fact, for one more call.",
    "Retrieve": "Cheap and strong, but code does the finding. It is no better reading.",
}
_QUIZ = (
    (
        "A model misses facts that stand mid-way in your report. Is that positional bias?",
        ("Yes", "Only if it finds them when they are moved"),
        1,
        "Those facts might just be harder. Only moving or shuffling them tells place from content.",
    ),
    (
        "A product adds a search step, and its score doubles. What should you ask first?",
        ("How big the model is", "What the search scores with no model"),
        1,
        "If the search alone scores as much, the model has only copied.",
    ),
    (
        "Any fact may be asked for, and no code can tell which sentence holds it. What helps?",
        ("Rereading", "Reordering", "Retrieval"),
        0,
        "Reordering always leaves some facts in the middle, and retrieval needs code that can find "
        "them. In rereading, the model itself picks the sentences.",
    ),
)


def _recap() -> Scene:
    quiz = (Guess(asked, options, options[right], why) for asked, options, right, why in _QUIZ)
    return Scene("", None, box("quiz", *(each.html() for each in quiz)), "", facts_html(_RECAP))


def _own_graph() -> Scene:
    return Scene(
        "The GraphInsight app does all of this on your own graph: drop in an edge list, a "
        "spreadsheet or a graph file. Or give it your pipeline's log of prompts and replies, and "
        "it finds out why the wrong ones were wrong.",
        None,
        paragraphs(
            "Further reading: Liu et al. 2023, “Lost in the Middle” (arXiv 2307.03172), and Cao et "
            "al. 2024, “GraphInsight” (arXiv 2409.03258). The karate club is from Zachary 1977."
        ),
    )


# Each step's title in the lesson, and the function that makes it.
STEPS: dict[str, tuple[str, Callable[[], Scene]]] = {
    "text": ("A graph becomes sentences", bias.text),
    "place": ("Where a fact stands matters", bias.place),
    "curve": ("Measuring the bias", bias.curve),
    "instead": ("What it read instead", bias.instead),
    "cause": ("Why the middle is lost", bias.cause),
    "pagerank": ("Which nodes matter: PageRank", remedies.pagerank),
    "order": ("Remedy 1: reorder", remedies.order),
    "encoding": ("Remedy 2: rewrite", remedies.encoding),
    "pieces": ("Remedy 3: reread a piece", remedies.reread),
    "retrieval": ("Remedy 4: retrieve", remedies.retrieval),
    "lookup": ("Looking up is not reading", remedies.lookup),
    "agent": ("Hard questions, in easy steps", remedies.agent),
    "recap": ("What you now know", _recap),
    "own": ("Try your own graph or log", _own_graph),
}
# The tour shows each result at once, so its titles can give that away.
_TOUR = {
    "place": "A model loses a fact in the middle of its text",
    "curve": "Over many questions, recall makes a U",
    "order": "The paper moves the top subgraphs to the ends",
    "retrieval": "Repeating facts just before the question helps",
    "pieces": "The model finds the fact, and fails to say it",
    "lookup": "Looking facts up helps most, and costs least",
    "own": "Now try your own graph or log",
}
ON_TOUR = "tour-"
# The two paths through the steps. Each has its titles, by the names that links give them.
PATHS = {
    "Five-minute tour": {ON_TOUR + key: title for key, title in _TOUR.items()},
    "15-minute lesson": {key: title for key, (title, _) in STEPS.items()},
}
# Links of the form step=3 lead to these.
NUMBERED = ("text", "place", "curve", "order", "retrieval", "agent", "lookup", "own")
_making = Lock()


@cache
def _html(key: str) -> str:
    _, scene = STEPS[key]
    return scene().html()


def step_view(name: str) -> View:
    key = name.removeprefix(ON_TOUR)
    with _making:  # a class that comes together waits for the first of them
        data = {"step": key, "html": _html(key), "is_on_tour": key != name}
    return View("lesson", data, isolated=False)


def lesson_file() -> str:
    """The tour and the lesson, in one page that fetches nothing."""
    groups = []
    for path, titles in PATHS.items():
        options = (
            f'<option value="{name}">{number}. {escape(title)}</option>'
            for number, (name, title) in enumerate(titles.items(), 1)
        )
        groups.append(f'<optgroup label="{path}">{"".join(options)}</optgroup>')
    choice = f'<select aria-label="Step">{"".join(groups)}</select>'
    menu = f'<nav class="gi-menu"><button>Back</button>{choice}<button>Next</button></nav>'
    rows: list[Row] = [[menu], *([step_view(key)] for key in STEPS)]
    script = (ASSETS / "lesson-file.js").read_text("utf-8")
    page = standalone_html("Why language models misread graphs", rows)
    return f'{page}\n<script type="module">{script}</script>'
