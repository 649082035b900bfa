"""Tables of statistics, with a line of help on each column that needs one."""

import pandas as pd
import streamlit as st

_HELP = {
    "Paper's score": "Yes or no: 1 or 0. Number: 1 less the relative error. Set: Jaccard. "
    "In brackets, the 95% interval.",
    "Exact match": "The share of answers that are wholly right, with its 95% interval.",
    "Difference": "The mean gain on the same questions, with its 95% interval.",
    "Verdict": "Better or worse if p, corrected for the number of rows, is below 0.05.",
    "Wilcoxon p": "The two-sided signed-rank test, on each graph's mean difference.",
    "Holm p": "That p, corrected for making one test a row.",
    "Fixed": "Answers that were not exact before, and are now.",
    "Broke": "Answers that were exact before, and are not now.",
    "Cached tokens": "Those of the prompt that the model did not have to read again.",
    "Model failed": "The server or model gave no reply. These are unscored, and retried on resume.",
}


def show_table(table: pd.DataFrame, number_format: str = "localized") -> None:
    def column(name: str) -> object:
        if pd.api.types.is_numeric_dtype(table[name]):
            return st.column_config.NumberColumn(help=_HELP.get(name), format=number_format)
        return st.column_config.TextColumn(help=_HELP.get(name))

    config = {name: column(name) for name in table}
    st.dataframe(table, hide_index=True, height="content", row_height=30, column_config=config)  # type: ignore[call-overload]
