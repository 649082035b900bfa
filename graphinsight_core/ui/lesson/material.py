"""The lesson's answers and figures, all of them from the shipped recordings."""

import atexit
import shutil
import tempfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from graphinsight_core.analysis.curves import Interval, Measurement, wilson
from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.curves import results
from graphinsight_core.evaluation.replay import load_trial
from graphinsight_core.evaluation.reports import report_of
from graphinsight_core.evaluation.trials import Trial
from graphinsight_core.graphs.summary import counted
from graphinsight_core.models.protocol import short_name
from graphinsight_core.store.database import Store, open_store
from graphinsight_core.store.recordings import CURVE_PREFIX, MICRO_RUN, open_recording
from graphinsight_core.store.runs import Run
from graphinsight_core.ui.lesson.pictures import Score

SMALL, CAPABLE = "The small model", "The capable model"
SMALL_CURVE = f"{CURVE_PREFIX}SmolLM2-360M-Instruct"
CAPABLE_CURVE = f"{CURVE_PREFIX}SmolLM3-3B"  # of neighbours
# The recordings in which the methods are compared, by their models.
CONTESTS = {SMALL: MICRO_RUN, CAPABLE: "recorded-3B-micro"}


@cache
def _spare_store() -> Store:
    folder = tempfile.mkdtemp(prefix="graphinsight-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return open_store(Path(folder))


def recording(name: str) -> Run:
    """The lesson needs only the recordings, so a damaged store is left alone for a spare one."""
    try:
        run = open_recording(open_store(), name)
    except InputError:
        run = open_recording(_spare_store(), name)
    if run is None:
        raise InputError(f"The recording {name} is missing from assets/recordings.")
    return run


def trials_of(run: Run) -> list[Trial]:
    return [load_trial(run, number) for number in range(run.total)]


def curve_of(name: str) -> Measurement:
    """At its greatest length."""
    return results(recording(name)).measurements[-1]


def points(made: Measurement) -> list[tuple[float, Interval]]:
    return [(each.position, each.accuracy) for each in made.bins]


def middle_of(made: Measurement) -> Interval:
    return wilson([each.exact for each in made.observations if 0.2 <= each.position < 0.8])


def ends_of(made: Measurement) -> Interval:
    """Accuracy in the first and the last tenth together."""
    return wilson([each.exact for each in made.observations if not 0.1 <= each.position < 0.9])


def percent(share: Interval) -> str:
    return f"{share.mean:.0%} ({share.low:.0%} to {share.high:.0%})"


def credit(*names: str, remark: str = "") -> str:
    runs = [recording(name) for name in names]
    *first, last = dict.fromkeys(short_name(run.model.name) for run in runs)
    models = f"{', '.join(first)} and {last}" if first else last
    said = f"{remark} Real answers of {models}, recorded in {runs[0].created:%B %Y}."
    return f"{said.strip()} Brackets are 95% intervals."


def cost_in_words(calls: float, tokens: float) -> str:
    return f"{counted(round(calls), 'call')}, {tokens:,.0f} tokens" if calls else "no model"


def standings(labels: Mapping[str, str]) -> dict[str, list[Score]]:
    """These methods, by their keys, on each model: after raw order, and before chance."""
    labels = {"raw": "As it came", **labels, "constant": "Chance: a fixed answer"}
    groups: dict[str, list[Score]] = {}
    for model, name in CONTESTS.items():
        report = report_of(recording(name))
        means = report.by_scope("exact").drop_duplicates("method").set_index("method")
        costs = report.costs().set_index("method").reindex(list(labels), fill_value=0)
        costs["sent"] = costs.prompt_tokens + costs.reply_tokens
        groups[f"{model}, on {means.n.max():,} questions about a node or two"] = [
            Score(
                label,
                Interval(*means.loc[key, ["mean", "low", "high"]]),
                cost_in_words(costs.steps[key], costs.sent[key]),
                is_code=not costs.steps[key],
            )
            for key, label in labels.items()
        ]
    return groups


def gain(model: str, method: str) -> Interval:
    """Of a method over raw order, question by question."""
    paired = report_of(recording(CONTESTS[model])).versus("raw", "Overall", "exact")
    return Interval(*paired.set_index("method").loc[method, ["mean", "low", "high"]])


def gain_in_words(model: str, method: str) -> str:
    mean, low, high = (100 * share for share in gain(model, method))
    change = f"{'gains' if mean > 0 else 'loses'} {counted(round(abs(mean)), 'right answer')}"
    doubt = ", which could be noise" if low <= 0 <= high else ""
    return f"{model} {change} in every 100 ({low:+z.0f} to {high:+z.0f}){doubt}."
