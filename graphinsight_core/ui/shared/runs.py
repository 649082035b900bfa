"""The run or probe on show: choosing, exporting, importing and deleting it."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from graphinsight_core.analysis.curves import Measurement
from graphinsight_core.datasets.probes import probe_of
from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.curves import results
from graphinsight_core.evaluation.estimates import Estimate
from graphinsight_core.evaluation.runs import check_turn
from graphinsight_core.graphs.importance import MEASURE_LABELS
from graphinsight_core.models.choice import is_locked
from graphinsight_core.run_settings import SWEEPS
from graphinsight_core.store.database import Store
from graphinsight_core.store.exports import as_bytes, csv_lines, json_lines
from graphinsight_core.store.imports import import_run
from graphinsight_core.store.recordings import MICRO_RUN, open_run, run_names
from graphinsight_core.store.runs import (
    VISITOR_DAYS,
    VISITOR_RUNS,
    VISITOR_TRIALS,
    Run,
    delete_run,
    list_runs,
)
from graphinsight_core.ui.shared.address import Field, Link, one_of
from graphinsight_core.ui.shared.markup import (
    facts_html,
    plain_errors,
    quiet,
    save_button,
    shortened,
)
from graphinsight_core.ui.shared.model_panel import ChosenModel
from graphinsight_core.ui.shared.navigation import page
from graphinsight_core.ui.shared.visitor import visitor_store

_MOST_UNPACKED = 5000  # trials; every line holds its prompt, so more would be too big to upload
_IMPORTS = "imports_done"


def _chosen(
    store: Store, *, curves: bool, fallback: str = "", optional: bool = False
) -> Field[str]:
    """A private run is in the address by its number, so that no one else's is taken for it."""
    kind = "curve" if curves else "run"
    own, recorded = run_names(store, curves=curves)
    if not (names := list(dict.fromkeys([*own, *recorded]))):
        raise InputError(f"No {kind} is stored, and the recordings are missing.")
    default = "" if optional else next(n for n in (*own, fallback, *recorded) if n in names)
    numbers = {run.name: str(run.id) for run in list_runs(store, curves=curves) if run.private}
    by_number = f"own_{kind}"

    def read(link: Link) -> str:
        if by_number in link:
            found = [name for name, number in numbers.items() if number == link[by_number][-1]]
            lack = f"This link's {kind} is another visitor's, or has been removed"
        else:
            found = [name for name in names if name == link[kind][-1]]
            wanted = shortened(link[kind][-1], 80)
            lack = f"The {kind} “{wanted}” is not stored here, or has been deleted"
        if not found:
            raise InputError(f"{lack}, so “{default}” is shown." if default else f"{lack}.")
        return found[0]

    def write(name: str) -> Link:
        return {by_number: [numbers[name]]} if name in numbers else {kind: [name]}

    field = Field(kind, default, read, write, more_keys=(by_number,), options=tuple(names))
    # Any other default only stands in, so it must not be taken for a choice.
    is_meant = field.is_given or default in (*own, fallback)
    return replace(field, pinned=is_meant and not optional)


def length_field(probe: Run) -> Field[int]:
    """Which of a probe's curves is on show. It must have at least one."""
    measured = [made.edges for made in results(probe).measurements]
    planned = (edges for edges in probe_of(probe.settings.source).edges if edges in measured)
    return one_of("length", measured, next(planned, None), of=("curve",))


def chosen_curve() -> tuple[Run, Measurement] | None:
    """The one that the Curve page last showed, or that the address names."""
    with suppress(InputError):  # the Curve page says why the store is unusable
        if name := _chosen(store := visitor_store(), curves=True, optional=True).get():
            probe = open_run(store, name)
            if by_length := {made.edges: made for made in results(probe).measurements}:
                return probe, by_length[length_field(probe).get()]
    return None


def choose_run(run: Run) -> None:
    _chosen(run.store, curves=run.settings.source.gives_curve).set(run.name)


def run_picker(*, curves: bool = False, fallback: str = MICRO_RUN) -> Run:
    """Draw the choice of a run or a probe. At first it is the newest, or else `fallback`."""
    store = visitor_store()
    chosen = _chosen(store, curves=curves, fallback=fallback)
    with st.spinner("Opening the recording"):  # shown only if it takes a while, as the first time
        run = open_run(store, chosen.get())
    chosen.menu("Curve" if curves else "Run", "", key=f"{chosen.name}_picker")
    return run


def provenance(run: Run) -> str:
    """A sentence that says whose answers these are, how many, and from when."""
    imported = ", imported from a file" if run.imported and not run.shipped else ""
    date = f"{run.created.day} {run.created:%B %Y}"
    return f"{run.done:,} recorded answers of {run.model}, from {date}{imported}."


def _visitor_terms() -> None:
    """What a visitor to a locked app may do, said where they start a run."""
    if is_locked():
        st.caption(
            f"This app is shared. Only your browser sees your runs and notes. You may keep "
            f"{VISITOR_RUNS} runs of up to {VISITOR_TRIALS:,} trials, with one going at a time. "
            f"Each is removed after {VISITOR_DAYS} days, so export what you want to keep."
        )


def start_button(cost: Estimate, chosen: ChosenModel) -> bool:
    """Whether it was pressed. Raises InputError if the visitor has to wait for another run."""
    about = "The run goes on in the background, even if this tab is closed."
    on_model = f"On {shortened(chosen.label, 60)}: " if cost.tokens else ""
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        is_pressed = st.button("Start", type="primary", icon=":material/play_arrow:", help=about)
        quiet(on_model + cost.in_words())
    _visitor_terms()
    if is_pressed:
        check_turn(visitor_store())
    return is_pressed


def file_button(run: Run) -> None:
    """The run's settings, and exporting, importing and deleting."""
    done = st.session_state.get(_IMPORTS, 0)  # in the keys, to empty and close it after an import
    look: dict[str, Any] = {"icon": ":material/folder_open:", "width": "stretch"}
    with st.popover("Details, export and import", key=f"files_{done}_{run.id}", **look):
        st.html(facts_html(_facts(run)))
        _export_buttons(run)
        about = "A .jsonl or .jsonl.gz export. If its name is in use, a number is added."
        if file := st.file_uploader("Import a run", key=f"run_file_{done}", help=about):
            with plain_errors(), st.spinner("Checking the file"):
                file.seek(0)
                new = import_run(visitor_store(), file)
                st.session_state[_IMPORTS] = done + 1
                choose_run(new)
                st.switch_page(page("Curve" if new.settings.source.gives_curve else "Benchmark"))
        _visitor_terms()
        if run.is_own and not run.shipped:  # any other belongs to everyone
            _delete_button(run)


def _export_buttons(run: Run) -> None:
    file_name, packed = re.sub(r"[^\w.-]+", "_", run.name), run.done > _MOST_UNPACKED
    save_button(
        "Export the whole run (JSON Lines)",
        lambda: as_bytes(json_lines(run), compressed=packed),
        f"{file_name}.jsonl.gz" if packed else f"{file_name}.jsonl",
        "Graphs, prompts, replies and notes. Anyone can import it, with no model.",
    )
    save_button(
        "Export a row for each answer (CSV)",
        lambda: as_bytes(["\N{BYTE ORDER MARK}", *csv_lines(run)]),  # Excel's sign of UTF-8
        f"{file_name}.csv",
        "Questions, replies and scores for a spreadsheet, without the prompts.",
    )


def _delete_button(run: Run) -> None:
    about = "It cannot be undone, so export the run first if in doubt."
    sure = st.checkbox("Delete this run, with its notes", key=f"delete_{run.id}", help=about)
    if sure and st.button("Delete for good", icon=":material/delete:", help="Deletes it now."):
        with plain_errors():
            chosen = _chosen(run.store, curves=run.settings.source.gives_curve)
            delete_run(run)
            chosen.reset()
            st.rerun()


def _facts(run: Run) -> dict[str, str]:
    settings, method_settings = run.settings, run.settings.method_settings
    labels = (each.definition().label for each in run.variants if each.method in settings.keys)
    about = {
        "Model": f"{run.model}, greedy",
        "Started": f"{run.created:%Y-%m-%d %H:%M}",
        "Trials": f"{run.done:,} of {run.total:,}",
    }
    if run.expires:
        about["Kept until"] = f"{run.expires:%Y-%m-%d %H:%M}, for this browser alone"
    about |= {name.capitalize(): value for name, value in settings.source.details.items()}
    if settings.need_curves:
        lengths = ", ".join(f"{curve.edges:,}" for curve in method_settings.curves)
        about["Curve"] = f"Measured at {lengths} edges" if lengths else "Assumed; none was measured"
    if settings.source.remark:
        about["Note"] = settings.source.remark
    return about | {
        "Methods": ", ".join(dict.fromkeys(labels)),
        "Tuning": f"{method_settings}, {MEASURE_LABELS[method_settings.measure]}",
        "Sweeps": ", ".join(SWEEPS[key].label for key in settings.sweeps) or "None",
    }
