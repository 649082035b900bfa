"""A person's grade stands in the machine's place, and the machine's is kept."""

import csv
import io
from dataclasses import replace

import pytest

from graphinsight_core import load_run
from graphinsight_core.analysis.errors import outcomes
from graphinsight_core.analysis.wording import summary
from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.replay import load_trial
from graphinsight_core.evaluation.reports import report_of
from graphinsight_core.evaluation.runs import create_run
from graphinsight_core.models.protocol import Completion
from graphinsight_core.store.exports import csv_lines
from graphinsight_core.store.imports import import_run
from graphinsight_core.store.remarks import overrule
from graphinsight_core.store.table import trial_table
from tests.fakes import ScriptedModel
from tests.small_runs import SMALL, answer_run, exported


def run_with(store, reply):
    model, settings = ScriptedModel(lambda prompt: reply), SMALL.changed(methods=("raw",))
    return answer_run(create_run(store, "a", settings, model.info), model)


def overall(run):
    row = report_of(run).by_scope("exact").iloc[0]
    return row["mean"], row["n"]


def test_tables_intervals_and_exports_follow_the_person(store):
    run = run_with(store, "")
    assert overall(run) == (0, run.total)
    for trial, ruling in enumerate(("right", "wrong", "unscored")):
        overrule(run, trial, ruling)
    for each in (run, import_run(store, exported(run))):
        assert overall(each) == (pytest.approx(1 / (run.total - 1)), run.total - 1)
        assert "A person overruled 3 grades." in summary(report_of(each))
        assert [*outcomes(trial_table(each))[:4]] == ["right", "wrong", "unscored", "unreadable"]
        assert [load_trial(each, n).verdict for n in range(3)] == ["Right", "Wrong", "Unscored"]
        assert load_trial(each, 0).machine_grade == "Unreadable, scoring 0.00"
        assert load_run(each.name).loc[0, ["score", "machine_score"]].tolist() == [1, 0]
        rows = [*csv.DictReader(csv_lines(each))]
        assert [(row["exact"], row["overruled"]) for row in rows[2:4]] == [
            ("", "unscored"),
            ("False", ""),
        ]
    overrule(run, 0, "")
    assert overall(run)[0] == 0


def test_a_visitors_grade_is_theirs_alone(store):
    run = run_with(store, "")
    overrule(run, 0, "right")
    ann, bob = (replace(run, store=replace(store, visitor=name)) for name in ("ann", "bob"))
    overrule(ann, 0, "")
    overrule(ann, 1, "right")
    assert [[*trial_table(each).exact[:2]] for each in (ann, bob, run)] == [[0, 1], [1, 0], [1, 0]]


def test_only_a_grade_can_be_overruled_and_only_by_a_grade(store):
    run = run_with(store, Completion("", "too_long"))
    with pytest.raises(InputError, match="never answered"):
        overrule(run, 0, "right")
    with pytest.raises(InputError, match="one of right, wrong, unscored"):
        overrule(run, 0, "fine")


def test_a_score_that_was_edited_in_an_export_is_refused(store):
    run = run_with(store, "")
    overrule(run, 0, "right")
    edited = exported(run).getvalue().replace(b'"overruled":"right"', b'"overruled":"wrong"')
    with pytest.raises(InputError, match="score is missing or was changed"):
        import_run(store, io.BytesIO(edited))
