import graphinsight_core as gi
from graphinsight_core.analysis.errors import sample_cases
from graphinsight_core.store.runs import get_run
from graphinsight_core.store.table import trial_table
from tests.datasets import logs


def test_no_change_is_advised_that_would_break_more_answers_than_it_fixes(store):
    """Each change fixes the 10 wrong answers, and would break half of the 190 right ones."""
    rows = [*logs.rows(200)]
    numbers = {row["messages"][-1]["content"]: number for number, row in enumerate(rows)}

    def model(messages):
        number = numbers[messages[-1]["content"]]
        row, wrong = rows[number], logs.reads_nothing(rows[number]["messages"])
        is_in_the_middle = number % logs.FACTS == 10
        if messages == row["messages"]:
            return wrong if is_in_the_middle else row["answer"]
        if is_in_the_middle:
            return logs.reads_the_ends(messages)
        return row["answer"] if number in spared else wrong

    gi.run("a", samples=rows, methods=["raw"], model=model)
    _, controls = sample_cases(trial_table(get_run(store, "a")), len(rows), ())
    spared = controls[::2]
    found = gi.diagnose("a", model=model)
    assert (len(found), found["alone"].all()) == (10, True)
    assert found.attrs["decision"].startswith("Decision: leave the order as it is")
