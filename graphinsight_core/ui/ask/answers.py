"""Starting, following, showing and saving a comparison of methods."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.comparison import Comparison, Setup
from graphinsight_core.evaluation.diagnosis import answer_of
from graphinsight_core.evaluation.replay import recorded_trial
from graphinsight_core.evaluation.trials import Case, Trial, lookup_trial
from graphinsight_core.graphs.samples import sample_graph
from graphinsight_core.graphs.summary import headline
from graphinsight_core.methods.layout import Method, lay_out
from graphinsight_core.methods.table import need_a_model, retrieving
from graphinsight_core.store.recordings import FIRST_QUESTIONS_RUN, open_recording
from graphinsight_core.store.runs import Run
from graphinsight_core.tasks.answers import write_answer
from graphinsight_core.tasks.questions import best_constant_on
from graphinsight_core.ui.shared.answer_cards import answer_card, live_card, waiting_card
from graphinsight_core.ui.shared.answer_html import card_html, truth_in_words
from graphinsight_core.ui.shared.components import Row, download_button
from graphinsight_core.ui.shared.layout_views import strip_of
from graphinsight_core.ui.shared.markup import facts_html, literal, shortened, tag
from graphinsight_core.ui.shared.model_panel import ChosenModel
from graphinsight_core.ui.shared.network import Emphasis, can_draw, network_of
from graphinsight_core.ui.shared.sources import FIRST_SAMPLE
from graphinsight_core.ui.shared.why_wrong import why_wrong_live
from graphinsight_core.ui.shared.workspace import open_visitor_store

_COMPARISON = "comparison"
_PER_ROW = 3
_REFRESH_SECONDS = 0.3


@dataclass(frozen=True)
class Answers:
    trials: tuple[Trial, ...] = ()
    recorded: str = ""  # their date, unless they were given live


def latest_comparison() -> Comparison | None:
    comparison: Comparison | None = st.session_state.get(_COMPARISON)
    return comparison


def question_view(setup: Setup, methods: Sequence[Method]) -> None:
    question = setup.question
    task = question.query.task if question.query.is_known_task else None
    facts = {"Truth": truth_in_words(question)}
    # On one graph a macro task has one question, so a constant says nothing about it.
    if task and task.level != "macro" and can_draw(setup.graph):
        best = best_constant_on(setup.graph, task.key, question.query.k)
        facts["To beat"] = (
            f"always answering {shortened(write_answer(best.answer), 24)} scores {best.score:.2f} "
            f"on this task ({best.exact:.0%} exact)"
        )
    if task and retrieving(methods) and can_draw(setup.graph):
        floor = lookup_trial(setup.graph, question, setup.settings)
        answer = shortened(answer_of(floor), 40)
        facts["Lookup"] = f"with no model, code answers {answer} ({floor.verdict.lower()})"
    st.html(tag("div", "question text", question.text) + facts_html(facts))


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
        st.session_state[_COMPARISON] = Comparison(chosen.model, setup, methods)
        st.rerun()


def trial_to_draw(setup: Setup | None, answers: Answers) -> Trial | None:
    """Of the current question's answers that have mistakes to draw, the one that the user picks."""
    trials = {
        trial.layout.method.label: trial
        for trial in answers.trials
        if setup and (trial.graph, trial.question) == (setup.graph, setup.question)
    }
    flawed = [label for label, trial in trials.items() if trial.grade.missed | trial.grade.invented]
    if not flawed:
        return None
    about = "The nodes or edges that this method's answer missed or invented are drawn above."
    label = st.pills("Mistakes of", flawed, default=flawed[0], help=about, size="small")
    return trials[label] if label else None


def answers_view(setup: Setup | None, methods: Sequence[Method], chosen: ChosenModel) -> Answers:
    """Shows the live answers, or until there are any the recorded ones."""
    comparison = latest_comparison()
    if comparison is None:
        return _recorded_cards(setup, methods, chosen) if setup else Answers()
    was_running = comparison.running

    @st.fragment(run_every=_REFRESH_SECONDS if was_running else None)
    def follow() -> None:
        if was_running and not comparison.running:
            st.rerun()
        _comparison_cards(comparison, setup)

    follow()
    return Answers() if was_running else Answers(comparison.results)


def _recorded_cards(setup: Setup, methods: Sequence[Method], chosen: ChosenModel) -> Answers:
    run, trials = _recording(setup, chosen), []
    date = f"{run.created:%Y-%m-%d}" if run else ""
    for method, card in zip(methods, _cards(len(methods)), strict=True):
        case = Case(lay_out(setup.graph, method, setup.settings), setup.question)
        with card:
            if not need_a_model([method]):
                trials.append(lookup_trial(setup.graph, setup.question, setup.settings))
                answer_card(trials[-1])
            elif run and (trial := recorded_trial(run, case)):
                trials.append(trial)
                answer_card(trial, recorded=date)
            else:
                waiting_card(
                    case.layout, setup.question, "Not recorded" if run else "Not asked yet"
                )
                if run:
                    st.caption("No answer was recorded for this setting. Press Ask for a live one.")
    return Answers(tuple(trials), date)


def _recording(setup: Setup, chosen: ChosenModel) -> Run | None:
    """The one about the first sample, if that is the graph and its model is the chosen one."""
    if chosen.model and setup.graph == sample_graph(FIRST_SAMPLE):
        with suppress(InputError):  # a live answer needs no store
            run = open_recording(open_visitor_store(), FIRST_QUESTIONS_RUN)
            return run if run and run.model.name == chosen.model.info.name else None
    return None


def _comparison_cards(comparison: Comparison, now: Setup | None) -> None:
    asked, trials = comparison.setup, comparison.results
    if now is None or (now.graph, now.question) != (asked.graph, asked.question):
        st.html(tag("div", "text", f"Asked earlier, of {asked.graph.name}: {asked.question.text}"))
    cards = _cards(len(comparison.methods))
    for place, (method, card) in enumerate(zip(comparison.methods, cards, strict=True)):
        with card:
            if place < len(trials):
                changes = now.changes_since(asked, method) if now else ["the question"]
                answer_card(trials[place], changes)
                if not comparison.running:
                    why_wrong_live(comparison.model, trials[place])
            elif place == len(trials):
                live_card(method, comparison.activity, comparison.replies)
            else:
                waiting_card(
                    lay_out(asked.graph, method, asked.settings), asked.question, "Waiting"
                )


def _cards(count: int) -> Iterator[DeltaGenerator]:
    per_row = 2 if count == 4 else min(count, _PER_ROW)
    for start in range(0, count, per_row or 1):
        yield from st.columns(per_row, border=True)[: count - start]


def comparison_download(answers: Answers) -> None:
    if not answers.trials:
        return
    first = answers.trials[0]
    graph, question = first.graph, first.question

    def rows() -> list[Row]:
        emphasis = Emphasis(question.evidence, question.query.nodes)
        layouts = {trial.layout.method.label: trial.layout for trial in answers.trials}
        return [
            [
                tag(
                    "div",
                    "quiet text",
                    f"{graph.name}: {headline(graph)}. {first.layout.settings}.",
                )
            ],
            [card_html(trial, answers.recorded) for trial in answers.trials],
            [strip_of(layouts, question.evidence, "Evidence")],
            [
                network_of(graph, first.layout.settings.measure, emphasis, "420px")
                if can_draw(graph)
                else None
            ],
        ]

    download_button(question.text, rows, key="download_answers")
