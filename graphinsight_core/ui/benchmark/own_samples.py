"""The user's own samples: how their file was read, and what their answers show."""

from functools import lru_cache

import pandas as pd
import streamlit as st

from graphinsight_core.analysis.report import Report
from graphinsight_core.datasets.sample import Sample
from graphinsight_core.datasets.samples_file import SampleOptions, as_read, read_samples
from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.findings import POSITION, findings_of
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.locations import EXAMPLE_LOG
from graphinsight_core.store.runs import Run
from graphinsight_core.ui.benchmark.figures import shares_figure
from graphinsight_core.ui.shared.address import one_of
from graphinsight_core.ui.shared.answer_html import own_prompt_html
from graphinsight_core.ui.shared.charts import draw, show_table
from graphinsight_core.ui.shared.markup import save_button, tag
from graphinsight_core.ui.shared.navigation import page

_ROWS_SHOWN = 200
_read = lru_cache(maxsize=2)(read_samples)


def uploaded_samples(graph: Graph | None) -> tuple[Sample, ...]:
    """Shows how the rows were read. With a graph, they are questions about it.

    Raises InputError until there are some.
    """
    file = st.file_uploader(
        "A table of questions" if graph else "A file of samples",
        key="questions_file" if graph else "samples_file",
        help="JSON Lines, JSON, CSV, TSV, xlsx or Parquet, with a row for each question.",
    )
    if file is None and graph:
        raise InputError("Upload a table with the columns question, answer and perhaps evidence.")
    if file is None:
        about = "A log of an invented pipeline, with a real model's replies. Upload it to try this."
        save_button("Get an example log", EXAMPLE_LOG.read_bytes, EXAMPLE_LOG.name, about)
        raise InputError(
            "Upload a file with a row for each sample: its prompt or messages (or a graph and a "
            "question), the true answer, and perhaps the reply that was logged."
        )
    read = _read(file.getvalue(), SampleOptions(graph, questions_only=bool(graph)))
    account = st.container()
    if read.patterns:
        usual = max(read.patterns, key=read.patterns.__getitem__)
        pattern = st.text_input(
            "How a fact is written",
            usual,
            key=f"fact_{file.file_id}",
            placeholder="{source} -> {relation} -> {target}",
            help="Plain text with the slots {source} and {target}, and perhaps {relation} and "
            "{weight}. Any other {name} is skipped. Correct it if the wrong words are lit below.",
        )
        read = read if pattern == usual else _read(file.getvalue(), SampleOptions(graph, pattern))
    account.html(tag("div", "remark text", "\n".join(read.notes)))
    _preview(read.samples[:_ROWS_SHOWN], has_prompts=bool(read.patterns))
    return read.samples


def _preview(samples: tuple[Sample, ...], *, has_prompts: bool) -> None:
    table = pd.DataFrame(map(as_read, samples))
    rows, *beside = st.columns(2 if has_prompts else 1)
    chosen = rows.dataframe(
        table.loc[:, table.ne("").any()],
        hide_index=True,
        height=200,
        row_height=28,
        on_select="rerun" if has_prompts else "ignore",
        selection_mode="single-row",
    )
    if has_prompts:
        sample = samples[next(iter(chosen["selection"]["rows"]), 0)]  # type: ignore[index]
        beside[0].html(
            own_prompt_html(sample.prompt, sample.question.evidence)
            if sample.prompt
            else "This row has a graph."
        )


def findings_view(run: Run, report: Report, value: str) -> None:
    if (found := findings_of(run)) is None:
        return
    picture, words = st.columns(2, gap="medium")
    with words:
        st.html("".join(tag("p", "text", each) for each in found.sentences))
        st.page_link(page("Errors"), label="Open the wrong answers", icon=":material/troubleshoot:")
        if found.test:
            st.expander("The test").html(tag("div", "text", found.test))
    if not found.splits:
        return
    with picture:
        about = "Position, task, length, or a further column of your file."
        split = one_of("split", found.splits, of=("run",))
        by = split.menu("Split", about, "Right answers by: {}".format, label_visibility="collapsed")
        title = f"{by}, in % of the facts" if by == POSITION else by
        draw(shares_figure(found.splits[by], title), f"Exact match by {by}.")
        with st.expander("The figures"):
            show_table(found.table(by))
