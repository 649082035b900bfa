"""A table of the user's own questions about one graph."""

from collections.abc import Collection
from dataclasses import dataclass

from graphinsight_core.datasets.rows import column_name, read_rows
from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.summary import counted
from graphinsight_core.tasks.answers import write_answer
from graphinsight_core.tasks.own import own_question
from graphinsight_core.tasks.questions import Question
from graphinsight_core.tasks.typed import typed_question

MAX_OWN_QUESTIONS = 2000
# Beside any of these, as in a table from Ragas, `answer` is what some model replied.
_TRUTH_COLUMNS = (
    *("truth", "ground_truth", "reference", "reference_answer", "gold", "gold_answer"),
    *("correct_answer", "expected", "expected_answer", "expected_output"),
)


@dataclass(frozen=True)
class OwnQuestions:
    questions: tuple[Question, ...]
    rows: tuple[dict[str, str], ...]  # how each was read, in words


def read_questions(graph: Graph, data: bytes) -> OwnQuestions:
    """The columns are question, answer, and perhaps kind and evidence. Raises InputError."""
    rows = read_rows(data, ("question", "questions"))
    if not 0 < len(rows) <= MAX_OWN_QUESTIONS:
        raise InputError(
            f"A run takes 1 to {MAX_OWN_QUESTIONS:,} questions of your own, and this table has "
            f"{counted(len(rows), 'question')} below its header."
        )
    named = [{_singular(title): cell for title, cell in row.fields.items()} for row in rows]
    truth = truth_column({title for fields in named for title in fields})
    questions = []
    for row, fields in zip(rows, named, strict=True):
        try:
            if "question" not in fields:
                raise InputError("It has no question.")
            given = fields.get(truth), fields.get("evidence"), str(fields.get("kind", ""))
            questions.append(own_question(graph, str(fields["question"]), *given))
        except InputError as error:
            raise InputError(f"The questions' {row.place} cannot be used. {error}") from None
    return OwnQuestions(tuple(questions), tuple(_as_read(graph, each) for each in questions))


def _singular(title: str) -> str:
    return column_name(title).removesuffix("s")


def truth_column(columns: Collection[str]) -> str:
    """Of these names, as `column_name` gives them and with no final s."""
    found = [name for name in _TRUTH_COLUMNS if name in columns]
    if len(found) > 1:
        raise InputError(f"Both “{found[0]}” and “{found[1]}” may hold the truth. Keep only one.")
    return found[0] if found else "answer"


def _as_read(graph: Graph, question: Question) -> dict[str, str]:
    assert question.query.task and question.truth is not None
    basis = "suggested" if question.is_evidence_suggested else "as given"
    evidence = f"{counted(len(question.evidence), 'edge')}, {basis}"
    matched = typed_question(graph, question.text)
    truth = matched.truth
    differs = truth is not None and not matched.grade_answer(question.truth).exact
    return {
        "Question": question.text,
        "Kind": question.query.task.label.removeprefix("Your own: "),
        "Answer": write_answer(question.truth),
        "Nodes": ", ".join(question.query.nodes) or "none found",
        "Evidence": evidence if question.evidence else "none can be suggested",
        "Remark": f"The graph gives {write_answer(truth)}" if differs and truth is not None else "",
    }
