"""The user's own questions: their truths, their evidence, their prompts and their tables."""

import io
import json
import re
from pathlib import Path
from types import SimpleNamespace

import openpyxl
import pandas as pd
import pytest

from graphinsight_core.datasets.rows import read_rows
from graphinsight_core.datasets.samples_file import SampleOptions, as_read, read_samples
from graphinsight_core.errors import InputError
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.graphs.readers.read import read_file
from graphinsight_core.methods.prompts import reply_rules
from graphinsight_core.tasks.answers import write_answer
from graphinsight_core.tasks.own import find_evidence, own_question
from graphinsight_core.tasks.questions import make_question
from tests.tasks.test_knowledge import RIVER

KARATE, NO_FACTS = example_graph("karate"), Graph((), ())
SHARED = Path(__file__).parents[3] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is missing")


def read_questions(graph, data):
    samples = read_samples(data, SampleOptions(graph, questions_only=True)).samples
    return SimpleNamespace(questions=[s.question for s in samples], rows=[*map(as_read, samples)])


@pytest.mark.parametrize(
    ("graph", "text", "given", "truth", "reply"),
    [
        (RIVER, "Does the otter eat eel?", "TRUE", True, "Yes, it does."),
        (RIVER, "How many things does the otter eat?", "2", 2, "Answer: 2"),
        (RIVER, "Where does the otter live?", "River", "river", "Answer: the river"),
        (
            RIVER,
            "What does the otter eat?",
            "perch; eel",
            {"perch", "eel"},
            "Answer: eel and perch",
        ),
        (RIVER, "What does the eel eat?", "none", set(), "Answer: []"),
        (RIVER, "How is the otter tied to the river?", "lives_in", "lives in", "Answer: Lives in."),
        (
            RIVER,
            "Which facts are about the heron?",
            "(heron, perch)",
            {("heron", "perch")},
            "[(heron, perch)]",
        ),
        (KARATE, "Which node leads the club?", "33", "33", "Answer: node 33"),
        (KARATE, "How many friends has node 33?", "17", 17, "Answer: 17"),
        (KARATE, "Which nodes are rivals?", "0,33", {"0", "33"}, "Answer: [33, 0]"),
        (KARATE, "What are the neighbours of node 9?", "2,33", {"2", "33"}, "Answer: [2, 33]"),
        (KARATE, "What is the degree of the node which leads?", "17", 17, "Answer: 17"),
        (KARATE, "Which ties?", "[[1, 3], [1, 2]]", {("1", "3"), ("1", "2")}, "[(1, 2), (3, 1)]"),
        (KARATE, "What is the mean degree?", "4,6", 4.6, "Answer: 4.6"),
    ],
)
def test_the_kind_of_an_own_question_comes_from_its_answer(graph, text, given, truth, reply):
    question = own_question(graph, text, given)
    assert question.truth == truth and question.grade(reply).exact
    assert not question.grade("Answer: No, 99 herons").exact


def test_evidence_is_as_given_or_else_suggested_by_the_named_nodes():
    suggested = own_question(RIVER, "Where is it that the otter lives in?", "river")
    assert (suggested.evidence, suggested.is_evidence_suggested) == ((2,), True)
    given = own_question(
        RIVER, "Who shares a meal?", "otter, heron", "otter eats perch, heron eats perch"
    )
    assert (given.evidence, given.is_evidence_suggested) == ((0, 3), False)


ROWS = [
    ("Question", "Answer"),
    ("What does the otter eat, in all?", "perch, eel"),
    ("Is it café time?", "no"),
]


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Quiz")
    for row in [*ROWS[:2], (ROWS[2][0], False)]:
        sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        "\r\n".join(",".join(f'"{cell}"' for cell in row) for row in ROWS).encode("utf-8-sig"),
        "\n".join(["My quiz", "", *map(";".join, ROWS), ";"]).encode("cp1252"),
        "\n".join("\t".join(("7", *row[::-1])) for row in ROWS).encode("utf-16"),
        workbook(),
    ],
    ids=["csv", "semicolons", "tabs", "xlsx"],
)
def test_a_table_of_questions_reads_the_same_however_it_was_saved(data):
    read = read_questions(RIVER, data)
    assert [(q.text, q.truth) for q in read.questions] == [
        (ROWS[1][0], {"perch", "eel"}),
        (ROWS[2][0], False),
    ]
    assert [row["Kind"] for row in read.rows] == ["nodes", "yes or no"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("prompt,reply\nWhy?,yes", "needs a header"),
        ("question,answer\n", "there are 0"),
        ("question,answer\nWhy?,yes\nWho?,", "line 3 cannot be used. It has no answer"),
        ("question,answer\nWho?,perch,eel", "line 2 .* a cell too many"),
        ('question,answer\nWho?,"perch, pike"', "Check each name"),
        ("question,answer\nWho?,perch and pike", "Check each name"),
        ("question,answer,evidence\nWho?,perch,heron eel", "no edge of this graph"),
    ],
)
def test_a_row_that_cannot_be_read_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        read_questions(RIVER, text.encode())


def test_an_answer_that_the_graph_contradicts_is_pointed_out():
    (row,) = read_questions(KARATE, b"question,answer\nWhat is the degree of node 33?,16").rows
    assert row["Remark"] == "The graph gives 17"


@pytest.mark.parametrize(
    ("text", "truth", "kind", "read_as", "right", "wrong"),
    [
        ("Is there a cycle?", "Yes, there is a cycle.", "", "yes_no", "yes", "No."),
        ("Is it whole?", "No, it fell apart.", "", "yes_no", "False", "Yes"),
        ("Is it whole?", 1, "", "yes_no", "Yes", "No"),
        ("List the nodes next to 9.", "No nodes.", "", "nodes", "none", "3"),
        ("List the nodes next to 11.", "0.", "", "nodes", "[0]", "none"),
        ("When was it founded?", 1974, "", "text", "It was founded in 1974.", "1988"),
        ("In what year did it split?", "1974", "number", "text", "1974", "1975"),
        ("What is its code?", "007", "", "text", "007", "7"),
        ("How cold was it?", "-5 °C", "", "text", "−5°C", "5 °C"),
        ("Where is it?", "St. Elva", "", "text", "It is in st elva.", "Gull Rock"),
        ("Rank the three leaders.", [33, 0, 32], "", "sequence", "33 > 0 > 32", "0, 33, 32"),
        ("Who comes when?", "5, 6", "sequence", "sequence", "1. Node 5\n2. Node 6", "[6, 5]"),
        ("Rank the genres.", "War, Farce", "", "sequence", "war > farce", "Farce, War"),
        ("Which node leads?", 33, "", "node", "Node 33.", "33, 0"),
        (
            "Which genres?",
            ["Sci-Fi", "St. Elva (II)"],
            "",
            "nodes",
            "St Elva (II) and sci-fi",
            "War",
        ),
        ("Which genres?", "a/b/", "", "nodes", "b, a", "c"),
    ],
)
def test_a_truth_has_one_right_answer_and_a_wrong_one_scores_nothing(
    text, truth, kind, read_as, right, wrong
):
    question = own_question(KARATE, text, truth, kind=kind)
    assert question.query.kind == read_as
    assert question.grade(right).exact
    assert question.grade(wrong).answer is not None and question.grade(wrong).score == 0


@pytest.mark.parametrize(
    ("text", "truth", "kind", "cause"),
    [
        ("Who?", "perch or eel", "", "give its `kind`"),
        ("Who?", "perch/eel", "", "give its `kind`"),
        ("Who?", "N/A", "", "give its `kind`"),
        ("Is it an eel?", "Perhaps", "", "give its `kind`"),
        ("How many?", "1,234", "", "decimals or thousands"),
        ("Which are on the path?", "otter, eel", "", "Does the order"),
        ("How many?", "lots", "number", "cannot be read as the kind number"),
        ("Who?", "eel", "fish", "No kind of answer"),
        ("Who?", {"name": "eel"}, "", "is an object"),
        ("Who?", float("nan"), "", "no answer"),
    ],
)
def test_a_truth_that_is_not_plain_gets_a_question(text, truth, kind, cause):
    with pytest.raises(InputError, match=cause):
        own_question(RIVER, text, truth, kind=kind)


@pytest.mark.parametrize(
    "reply", ["Harrow", "Probably J. Harrow", "Not J. Harrow", "The man who wrote most films then"]
)
def test_words_that_may_mean_the_truth_are_unread_and_not_wrong(reply):
    grade = own_question(RIVER, "Who wrote it?", "J. Harrow").grade(reply)
    assert (grade.answer, grade.exact) == (None, False)


@pytest.mark.parametrize("graph", [RIVER, NO_FACTS])
def test_a_prompt_may_lack_the_answer_and_its_evidence(graph):
    asked = own_question(
        graph, "Who eats?", "otter, Pine Marten", "marten eats vole", may_lack_facts=True
    )
    assert asked.grade("The pine marten and the otter").exact and asked.evidence == ()
    assert asked.grade("otter").score == 0.5


def test_evidence_may_be_a_list_of_facts_in_any_form():
    facts = [["otter", "eats", "eel"], {"source": "heron", "target": "perch"}, "eel eats perch"]
    assert find_evidence(RIVER, facts) == ((1, 3), ["eel eats perch"])


def test_both_hops_are_suggested_and_nothing_where_nothing_leads_to_the_answer():
    assert own_question(RIVER, "Who else eats what the heron does?", "otter").evidence == (0, 3)
    assert own_question(RIVER, "What colour is the heron?", "grey").evidence == ()
    assert own_question(RIVER, "Who is the largest?", "otter").evidence == ()


def test_any_shortest_path_is_as_right_as_the_given_one():
    square = Graph.from_edges(Edge(*ends) for ends in ("12", "24", "13", "34", "15", "56", "64"))
    question = own_question(square, "What is the shortest path from 1 to 4?", "1, 2, 4")
    assert [question.grade(path).exact for path in ("1-3-4", "1-5-6-4")] == [True, False]


def test_nothing_that_is_sent_depends_on_the_truth():
    truths = ("eel", "eel, perch", "3", "yes", "St. Elva", "(otter, eel)", "otter -> eel")
    queries = [own_question(RIVER, "What now?", truth).query for truth in truths]
    (rules,) = {reply_rules(query, RIVER, opener="") for query in queries}
    assert rules.stop == () and rules.max_tokens > 500


def test_there_is_room_for_a_long_name_and_for_all_of_a_hubs_neighbours():
    hub = Graph.from_edges(Edge("hub", name) for name in ["x" * 90, *map(str, range(400))])
    one, several = make_question(hub, "most_connected"), make_question(hub, "neighbors", ["hub"])
    assert reply_rules(one.query, hub, "").max_tokens > 90
    assert reply_rules(several.query, hub, "").max_tokens > len(write_answer(several.truth))


RECORDS = [
    {"question": "Who?", "answer": ["eel", "perch"]},
    {"question": "And?", "answer": ["eel"]},
]


@pytest.mark.parametrize(
    ("data", "places"),
    [
        ("\n\n".join(map(json.dumps, RECORDS)).encode(), ["line 1", "line 3"]),
        (json.dumps(RECORDS, indent=1).encode("utf-8-sig"), ["item 1", "item 2"]),
        (json.dumps({"data": RECORDS}).encode(), ["item 1", "item 2"]),
        (json.dumps(dict(zip("ab", RECORDS, strict=True))).encode(), ["item “a”", "item “b”"]),
        (pd.DataFrame(RECORDS).to_parquet(), ["row 1", "row 2"]),
    ],
    ids=["lines", "list", "wrapped", "keyed", "parquet"],
)
def test_rows_keep_their_lists_and_know_their_places(data, places):
    rows = read_rows(data, ["question"])
    assert [row.place for row in rows] == places
    assert [row.fields["answer"] for row in rows] == [["eel", "perch"], ["eel"]]


def test_a_cell_keeps_its_line_ends_and_a_later_row_its_line():
    prompt = "a\r\n" + "b" * 200_000
    rows = read_rows(f'prompt,answer\r\n"{prompt}",1\r\nc,2\r\n'.encode(), ["prompt"])
    assert [(row.place, row.fields["prompt"]) for row in rows] == [
        ("line 2", prompt),
        ("line 4", "c"),
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{"question": "a"}\n{"question": \n{"question": "c"}', "line 2 is not valid JSON"),
        (b'{"question": "a"}\n3', "line 2 is not an object"),
        (b'question,answer\na,b\n"c,d\ne,f', "line 3 has a quotation mark"),
        (b"question,answer,answer\na,b,c", "both called"),
        (b"PK\x03\x04 and no more", "not an xlsx workbook"),
        (b"PAR1 and no more", "Parquet file is damaged"),
        (b"", "needs a header"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_rows(data, ["question"])


def test_beside_a_ground_truth_the_answer_is_no_truth():
    (question,) = read_questions(RIVER, b"question,answer,Ground Truth\nWho?,eel,perch").questions
    assert question.truth == "perch"


@needs_shared
def test_no_row_of_the_public_kinds_of_table_gets_a_wrong_grade():
    folder, read, rows = SHARED / "question-files", 0, 0
    for name, expected in json.loads((folder / "expected.json").read_bytes()).items():
        graph, rows = read_file(folder / expected["graph"]).graph, rows + expected["rows"]
        try:
            questions = read_questions(graph, (folder / name).read_bytes()).questions
        except InputError as error:
            assert expected["or_error"] in str(error)
            continue
        for question, case in zip(questions, expected["replies"], strict=True):
            grade = question.grade(case["reply"])
            assert (grade.exact, grade.score) == (case["exact"], case.get("score", grade.score))
            read += grade.answer is not None
    assert read >= 0.75 * rows


@needs_shared
def test_every_published_truth_and_reply_is_read():
    exact = 0
    for name in ("graphqa-qwen7b.jsonl", "nlgraph-connectivity.json"):
        for _, row in read_rows((SHARED / "published" / name).read_bytes(), ["question"]):
            pairs = re.findall(r"\((\d+), ?(\d+)\)", row.get("prompt", row["question"]))
            graph = Graph.from_edges(Edge(*ends) for ends in pairs)
            question = own_question(graph, row["question"], row["answer"], may_lack_facts=True)
            grade = question.grade(row.get("reply", row["answer"]))
            assert grade.answer is not None and question.query.kind != "text"
            exact += row.get("task") == "connected_nodes" and grade.exact
    assert exact == 58
