"""Starting, following, showing and saving a comparison of methods."""

import secrets
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.comparison import Comparison, Setup
from graphinsight_core.evaluation.diagnosis import answer_of
from graphinsight_core.evaluation.replay import recorded_trial
from graphinsight_core.evaluation.trials import Case, Trial, lookup_trial
from graphinsight_core.graphs.examples import FIRST_EXAMPLE, example_graph
from graphinsight_core.methods.layout import Method, lay_out
from graphinsight_core.methods.table import retrieving, same_but_for_agent
from graphinsight_core.store.recordings import FIRST_QUESTIONS_RUN, open_recording
from graphinsight_core.store.runs import Run
from graphinsight_core.tasks.answers import write_answer
from graphinsight_core.tasks.questions import best_constant_on
from graphinsight_core.ui.shared.address import Field, Link, one_of, text
from graphinsight_core.ui.shared.answer_cards import answer_card, live_card, waiting_card
from graphinsight_core.ui.shared.answer_html import truth_in_words
from graphinsight_core.ui.shared.markup import (
    finding_html,
    literal,
    plain_errors,
    quiet,
    shortened,
    tag,
)
from graphinsight_core.ui.shared.model_panel import ChosenModel
from graphinsight_core.ui.shared.network import can_draw
from graphinsight_core.ui.shared.sources import current_source
from graphinsight_core.ui.shared.visitor import find_job, start_job, visitor_store
from graphinsight_core.ui.shared.why_wrong import why_wrong_live

_ANSWERS = "answers"
_GRADED = {verdict: verdict.lower() for verdict in ("Right", "Wrong", "Partly right")}
_CAUTION = (
    "One question proves little: the app opens on one that was picked to show a difference. "
    "Benchmark compares the methods on hundreds."
)
_PER_ROW = 3
_REFRESH_SECONDS = 0.3


class Answers(NamedTuple):
    """Those that hold for the question, settings and methods as they are now."""

    trials: Mapping[str, Trial] = {}  # by their methods' labels
    recorded: str = ""  # their date, unless they were given live


def _answers_field() -> Field[str]:
    """It names the live answers, so that a reload finds them. No link leads to a file's."""

    def read(link: Link) -> str:
        if find_job(Comparison, token := link[_ANSWERS][-1]):
            return token
        raise InputError("Live answers are not stored, and this link's have gone. Ask again.")

    private = current_source().is_own_file
    return replace(text(_ANSWERS, of=("graph",), private=private), read=read)


def latest_comparison() -> Comparison | None:
    return find_job(Comparison, _answers_field().get())


def finding(setup: Setup | None, trials: Mapping[str, Trial], *, is_edited: bool) -> str:
    """Under which methods the answer is right; or until there is an answer, the question."""
    if setup is None:
        return finding_html("Choose a question")
    question = shortened(setup.question.text, 300)
    if not trials:
        return finding_html(question, f"Truth: {shortened(truth_in_words(setup.question), 300)}")
    by_verdict = defaultdict(list)
    for label, trial in trials.items():
        by_verdict[_GRADED.get(trial.verdict, "not graded")].append(label)
    parts = (f"{verdict} under {' and '.join(labels)}" for verdict, labels in by_verdict.items())
    opening = "Before the edits, the answer was" if is_edited else "The model's answer is"
    asked = f"Each method writes the graph down in its own way, and asks: “{question}”"
    return finding_html(f"{opening} {', and '.join(parts)}", asked, source=_CAUTION)


def baselines_view(setup: Setup, methods: Sequence[Method]) -> None:
    """What can be had with no model, which its answers have to beat."""
    question, task, said = setup.question, setup.question.query.task, []
    if not (task and question.query.is_known_task and can_draw(setup.graph)):
        return
    # On one graph a macro task has one question, so a constant says nothing about it.
    if task.level != "macro":
        best = best_constant_on(setup.graph, task.key, question.query.k)
        said.append(
            f"For comparison, always answering {shortened(write_answer(best.answer), 24)} is right "
            f"on {best.exact:.0%} of such questions (paper's score {best.score:.2f})."
        )
    if retrieving(methods):
        code = lookup_trial(setup.graph, question, setup.settings)
        answer = f"{shortened(answer_of(code), 40)} ({code.verdict.lower()})"
        said.append(f"With no model, code that looks the facts up answers {answer}.")
    quiet(" ".join(said))


def ask_button(setup: Setup | None, methods: Sequence[Method], chosen: ChosenModel) -> None:
    """Asks; or, while a model is answering, stops it."""
    if (running := latest_comparison()) and running.running:
        about = "Answers that are complete are kept."
        st.button(
            "Stop", on_click=running.stop, icon=":material/stop:", help=about, width="stretch"
        )
        return
    wanted = st.button(
        literal(f"Ask {shortened(chosen.label, 40)}"),
        type="primary",
        key="ask",
        disabled=not (setup and methods and chosen.model),
        help="Puts the question to the model under each method. The first time loads the model.",
        width="stretch",
    )
    if chosen.problem:
        st.warning(literal(chosen.problem))
    if wanted and setup and chosen.model:
        with plain_errors():
            token = secrets.token_hex(8)
            start_job(Comparison, token, partial(Comparison, chosen.model, setup, methods))
            _answers_field().set(token)
            st.rerun()


def trial_to_draw(trials: Mapping[str, Trial]) -> Trial | None:
    """Of the current question's answers that have mistakes to draw, the one that the user picks."""
    flawed = [
        label
        for label, trial in trials.items()
        if trial.grade.missed | trial.grade.invented or trial.read_instead
    ]
    if len(flawed) < 2:
        return trials[flawed[0]] if flawed else None
    about = "What this method's answer missed, invented or read instead is drawn above."
    shown = one_of("mistakes", flawed, of=(_ANSWERS, "task", "about", "methods"))
    return trials[shown.buttons("Mistakes of", about, size="small")]


def answers_view(setup: Setup | None, methods: Sequence[Method], chosen: ChosenModel) -> Answers:
    """Shows the live answers, or until there are any the recorded ones."""
    comparison = latest_comparison()
    if comparison is None:
        cards = _cards(len(methods))
        return _unasked(setup, methods, cards, _recording(setup, chosen)) if setup else Answers()
    was_running, token = comparison.running, _answers_field().get()

    @st.fragment(run_every=_REFRESH_SECONDS if was_running else None)
    def follow() -> None:
        if was_running and not comparison.running:
            st.rerun()
        _comparison_cards(comparison, token, setup, methods)

    follow()
    current = {
        trial.layout.method.label: trial
        for trial in ([] if was_running else comparison.results)
        if any(same_but_for_agent(trial.layout.method, each) for each in methods)
        and not _changes(comparison.setup, trial.layout.method, setup, methods)
    }
    return Answers(current)


def _unasked(
    setup: Setup, methods: Sequence[Method], cards: Iterator[DeltaGenerator], run: Run | None
) -> Answers:
    """The cards of methods that have no live answer, with any that `run` has recorded."""
    trials, date = {}, f"{run.created:%Y-%m-%d}" if run else ""
    for method, card in zip(methods, cards, strict=True):
        layout = lay_out(setup.graph, method, setup.settings)
        if method.needs_model:
            trial = recorded_trial(run, Case(layout, setup.question)) if run else None
        else:
            trial = lookup_trial(setup.graph, setup.question, setup.settings)
        with card:
            if trial:
                trials[method.label] = trial
                answer_card(trial, recorded=date)
            else:
                waiting_card(layout, setup.question, "Not recorded" if run else "Not asked yet")
                if run:
                    st.caption("No answer was recorded for this setting. Press Ask for a live one.")
    return Answers(trials, date)


def _recording(setup: Setup, chosen: ChosenModel) -> Run | None:
    """The one about two of the examples, if that is the graph and its model is the chosen one."""
    if chosen.model and setup.graph in map(example_graph, (FIRST_EXAMPLE, "karate")):
        with suppress(InputError):  # a live answer needs no store
            run = open_recording(visitor_store(), FIRST_QUESTIONS_RUN)
            return run if run and run.model.name == chosen.model.info.name else None
    return None


def _comparison_cards(
    comparison: Comparison, token: str, now: Setup | None, chosen: Sequence[Method]
) -> None:
    """Those that were asked, and then any methods that have been chosen since."""
    asked, trials = comparison.setup, comparison.results
    if now is None or (now.graph, now.question) != (asked.graph, asked.question):
        st.html(tag("div", "text", f"Asked earlier: {asked.question.text}"))
    added = [m for m in chosen if not any(same_but_for_agent(m, n) for n in comparison.methods)]
    cards = _cards(len(comparison.methods) + len(added if now else ()))
    for place, method in enumerate(comparison.methods):
        with next(cards):
            if place < len(trials):
                answer_card(trials[place], _changes(asked, method, now, chosen))
                if not comparison.running:
                    why_wrong_live(comparison.model, trials[place], (token, place))
            elif place == len(trials) and comparison.running:
                live_card(method, comparison.activity, comparison.replies)
            else:
                layout = lay_out(asked.graph, method, asked.settings)
                status = "Waiting" if comparison.running else "Not asked"
                waiting_card(layout, asked.question, status)
    if now:
        _unasked(now, added, cards, None)
    if comparison.problem:
        st.error(literal(comparison.problem), icon=":material/error:")


def _changes(
    asked: Setup, method: Method, now: Setup | None, chosen: Sequence[Method]
) -> list[str]:
    if now is None:
        return ["the question"]
    query = asked.question.query
    is_switched = now.question == asked.question and any(
        same_but_for_agent(each, method) and each.plan_for(query) != method.plan_for(query)
        for each in chosen
    )
    return now.changes_since(asked, method) + (["the agent switch"] if is_switched else [])


def _cards(count: int) -> Iterator[DeltaGenerator]:
    per_row = 2 if count == 4 else min(count, _PER_ROW)
    for start in range(0, count, per_row or 1):
        yield from st.columns(per_row, border=True)[: count - start]
