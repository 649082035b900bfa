"""An answer and all that led to it, as words and HTML, for a page or a download."""

from collections.abc import Collection, Mapping
from html import escape

from graphinsight_core.encodings.lines import Section, sentence
from graphinsight_core.errors import UNSCORED
from graphinsight_core.evaluation.answering import Exchange
from graphinsight_core.evaluation.trials import Trial
from graphinsight_core.graphs.summary import counted
from graphinsight_core.methods.layout import Layout
from graphinsight_core.methods.own_prompts import OwnPrompt
from graphinsight_core.methods.prompts import description, extent_in_words
from graphinsight_core.tasks.answers import write_answer
from graphinsight_core.tasks.questions import Question
from graphinsight_core.ui.shared.markup import facts_html, shortened, tag
from graphinsight_core.ui.shared.selection import whereabouts

_VERDICTS = {"Right": ("✓", "right"), "Wrong": ("✗", "wrong"), "Partly right": ("◐", "wrong")}
_FINDERS = {"reading": "the model itself", "retrieval": "code, which looks them up"}
DETAILS = "Details and the exact prompt"
_PROMPT_KEY = (
    "Retrieved facts are shaded, evidence is underlined, and a wavy line marks what states a wrong "
    "answer. The grey words of a reply were written for the model, to start it."
)
_MOST_STEPS = 300
_LONGEST_PROMPT = 300_000  # characters


def truth_in_words(question: Question) -> str:
    if question.truth is None:
        return "None is known: the question matches no task, so it is unscored."
    ties = " (or any that ties)" if len(question.ties) > 1 else ""
    return shortened(write_answer(question.truth), 2000) + ties


def evidence_in_words(layout: Layout, question: Question) -> str:
    if question.lacks_evidence:
        return "not in the prompt, so this is the retriever's fault"
    if not len(layout.order):
        return "no facts were found in the prompt, so this case cannot be diagnosed"
    if len(question.evidence) == len(layout.order) > 1:
        return "the whole description"
    if question.is_evidence_suggested and not question.evidence:
        return "none was given and none can be suggested, so nothing is known of its position"
    if question.is_evidence_suggested:
        where = whereabouts(layout, question.evidence)
        return f"{where} (only suggested, by the question and its answer)"
    return whereabouts(layout, question.evidence)


def misreading_in_words(trial: Trial) -> str:
    """Where a wrong answer is stated, in words that follow "It read"; empty for any other."""
    if trial.misreading is None:
        return ""
    layout, found, evidence = trial.layout, trial.read_instead, trial.question.evidence

    def at(edge: int) -> str:
        return f"{(layout.positions[edge] + 0.5) / len(layout.order):.0%}"

    if not found:
        return "no sentence in the text that states its wrong answer"
    if found[1:]:
        return f"perhaps the wrong sentence: {len(found):,} others mention its answer"
    asked = f", where the evidence is at {at(evidence[0])}" if len(evidence) == 1 else ""
    fact = layout.prompt.fact(found[0]) if layout.prompt else sentence(layout.written[found[0]])
    return f"perhaps “{fact}”, at {at(found[0])} of the text{asked}"


def heading_html(label: str, verdict: str) -> str:
    symbol, style = _VERDICTS.get(verdict, ("", "other"))
    badge = tag("span", f"verdict {style}", f"{symbol} {verdict}".strip())
    return f'<div class="gi-heading"><b>{escape(label)}</b>{badge}</div>'


def quote_html(prefill: str, text: str) -> str:
    spans = tag("span", "prefill", prefill) + tag("span", "reply", text)
    return f'<div class="gi-quote gi-text">{spans}</div>'


def reply_html(step: Exchange) -> str:
    """With its reasoning folded apart, and a line that says if it is a second turn."""
    made, parts = step.completion, []
    if step.prompt.is_second_turn:
        asked = "to restate that, with no graph" if step.prompt.form else "for its answer alone"
        parts.append(tag("div", "quiet", f"Second turn, asked {asked}:"))
    if made.reasoning:
        thought = tag("div", "quote text", made.reasoning)
        parts.append(f"<details><summary>Its reasoning, not graded</summary>{thought}</details>")
    return "".join([*parts, quote_html(made.prefill, made.text) if made.text else ""])


def card_html(trial: Trial, recorded: str = "") -> str:
    """`recorded` is the date of an answer that was not given live."""
    attempt, steps = trial.attempt, trial.attempt.exchanges
    parts = [heading_html(trial.layout.method.label, trial.verdict)]
    if attempt.note:
        parts.append(tag("div", "remark text", attempt.note))
    if not attempt.plan:
        parts += map(reply_html, steps)
    parts.append(f'<div class="gi-versus">{facts_html(_answer_and_truth(trial))}</div>')
    parts.append(facts_html(_what_happened(trial)))
    parts.append(tag("div", "source quiet text", _provenance(trial, recorded)))
    if attempt.plan and steps:
        about = f"Answered in {counted(len(steps), 'step')}. {attempt.plan.about}"
        parts += [tag("div", "quiet", about), _steps_html(trial)]
    return f'<div class="gi-card">{"".join(parts)}</div>'


def whole_card_html(trial: Trial, recorded: str) -> str:
    """For a download: the card, with its details and every exact prompt folded under it."""
    inside = details_html(trial) + prompts_html(trial)
    return f"{card_html(trial, recorded)}<details><summary>{DETAILS}</summary>{inside}</details>"


def _steps_html(trial: Trial) -> str:
    numbered = list(enumerate(trial.attempt.exchanges, 1))
    steps = "".join(_step(*each) for each in numbered[-_MOST_STEPS:])
    if left_out := len(numbered[:-_MOST_STEPS]):
        steps = tag("div", "quiet", f"The first {left_out:,} are only in an export.") + steps
    return f'<div class="gi-steps">{steps}</div>'


def _answer_and_truth(trial: Trial) -> dict[str, str]:
    truth = {"Truth": truth_in_words(trial.question)}
    if trial.grade.answer is None:
        return truth
    restated = " (as the model restated it)" if trial.record.restated else ""
    return {"Answer": write_answer(trial.grade.answer) + restated} | truth


def _what_happened(trial: Trial) -> dict[str, str]:
    question, layout, grade, facts = trial.question, trial.layout, trial.grade, {}
    if trial.machine_grade:
        facts["Overruled"] = f"By a person. The machine's grade: {trial.machine_grade}."
    if isinstance(grade.answer, frozenset):
        mistakes = {"Missed": grade.missed, "Invented": grade.invented}
        facts |= {name: write_answer(items) for name, items in mistakes.items() if items}
    if question.query.task:
        facts["Evidence"] = evidence_in_words(layout, question)
    prompts = [step.prompt for step in trial.attempt.exchanges]
    if extent := extent_in_words(layout, prompts):
        facts["Description"] = extent
        # Its place in the whole description says nothing of a prompt that had less.
        if layout.base and question.query.nodes and prompts[0].description != description(layout):
            held = sum(map(layout.is_stored, question.evidence))
            needed = counted(len(question.evidence), "edge")
            facts["Evidence"] = f"{held:,} of {needed} kept for retrieval"
    if said := misreading_in_words(trial):
        facts["It read"] = said
    if layout.base:
        facts["Retrieved"] = _retrieved_in_words(trial)
    return facts


def _retrieved_in_words(trial: Trial) -> str:
    prompts = [step.prompt for step in trial.attempt.exchanges]
    if not any(prompt.facts.section and not prompt.form for prompt in prompts):
        return "nothing"
    degrees = {node for prompt in prompts for node in prompt.facts.degrees}
    edges = counted(len(trial.retrieved_edges), "edge")
    found = f"{edges} and the degrees of {counted(len(degrees), 'node')}, put before the question"
    return f"{found}. They state the answer." if trial.answer_retrieved else found


def method_facts(layout: Layout) -> dict[str, str]:
    facts = {"Method": layout.method.about, "Facts found by": _FINDERS[layout.method.league]}
    return facts | ({"Fitted to": layout.fitted_to} if layout.fitted_to else {})


def details_html(trial: Trial) -> str:
    facts, grade = method_facts(trial.layout), trial.grade
    if grade.score is not None:
        facts["Score"] = f"{grade.score:.2f}; {'an' if grade.exact else 'no'} exact match"
    return facts_html(facts | {"Cost": trial.record.cost})


def _provenance(trial: Trial, recorded: str) -> str:
    if trial.attempt.status in UNSCORED or not trial.layout.method.needs_model:
        return str(trial.model)
    when = f"recorded on {recorded}" if recorded else f"live in {trial.seconds:.1f} s"
    return f"{trial.model}, {when}"


def _step_question(step: Exchange) -> str:
    query = step.prompt.query
    text = query.text if query.piece is None else f"Of piece {query.piece + 1}: {query.text}"
    if query.picked:
        numbers = ", ".join(str(at + 1) for at in query.picked)
        text = f"Of sentence{'s' if query.picked[1:] else ''} {numbers}: {text}"
    if query.points:
        return f"Where do the heads point? {text}"
    return f"Second turn: {text}" if step.prompt.is_second_turn else text


def _step(number: int, step: Exchange) -> str:
    if step.prompt.query.points:
        return tag("div", "text", f"{number}. {_step_question(step)}")
    read = "nothing" if step.answer is None else write_answer(step.answer)
    edges = step.prompt.facts.edges
    retrieved = f"; {counted(len(edges), 'edge')} retrieved" if edges else ""
    return (
        tag("div", "text", f"{number}. {_step_question(step)}")
        + reply_html(step)
        + tag("div", "quiet text", f"Read as {read}{retrieved}")
    )


def prompts_html(trial: Trial) -> str:
    """Each step's exact prompt. If there are several, each is folded under its question."""
    steps = trial.attempt.exchanges[-_MOST_STEPS:]
    prompts = [_prompt_html(trial, step) for step in steps]
    if len(steps) > 1:
        prompts = [
            f"<details><summary>{escape(_step_question(step))}</summary>{prompt}</details>"
            for step, prompt in zip(steps, prompts, strict=True)
        ]
    return "".join(prompts) + tag("div", "quiet", _PROMPT_KEY) if steps else ""


def _prompt_html(trial: Trial, step: Exchange) -> str:
    prompt, evidence = step.prompt, trial.question.evidence
    styles = dict.fromkeys(trial.read_instead, "misread") | dict.fromkeys(evidence, "evidence")
    parts = [_underlined(section, styles) for section in (prompt.description, prompt.piece)]
    if prompt.form:  # a restatement has its instruction where retrieved facts would be
        parts.append(escape(prompt.facts.section.text))
    elif prompt.facts.section:
        parts.append(f"<mark>{_underlined(prompt.facts.section, styles)}</mark>")
    text = "\n\n".join(filter(None, [*parts, escape(prompt.question)]))
    return f'<div class="gi-quote gi-prompt"><div class="gi-text">{text}</div></div>'


def own_prompt_html(prompt: OwnPrompt, evidence: Collection[int]) -> str:
    """A user's prompt as they wrote it, with its facts marked and its evidence underlined."""
    styles = dict.fromkeys(range(len(prompt.slots)), "fact") | dict.fromkeys(evidence, "evidence")
    text = _underlined(prompt.as_section(range(len(prompt.slots))), styles)
    return f'<div class="gi-quote gi-prompt gi-own gi-text">{text}</div>'


def _underlined(section: Section, styles: Mapping[int, str]) -> str:
    lines, room = [], _LONGEST_PROMPT
    for line in section.lines():
        text = shortened(line.text, max(1, room))
        style = " ".join(sorted({styles[edge] for edge in line.edges if edge in styles}))
        lines.append(tag("span", style, text) if style else escape(text))
        if (room := room - len(line.text) - len(section.between)) < -1:
            break
    return section.between.join(lines)
