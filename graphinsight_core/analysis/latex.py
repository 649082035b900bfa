"""A table as LaTeX, in which every cell stays text."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pandas import DataFrame

_COMMANDS = {"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "|": "textbar"}
_MATHS = {"<": "<", ">": ">", "−": "-", "α": r"\alpha", "β": r"\beta", "γ": r"\gamma"}
_MATHS |= {"·": r"\cdot", "→": r"\to", "≤": r"\le", "▲": r"\uparrow", "▼": r"\downarrow"}
_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"\\{command}{{}}" for sign, command in _COMMANDS.items()}
    | {sign: f"${maths}$" for sign, maths in _MATHS.items()}
    # At a row's start, these would be read as part of the line break before it.
    | {"[": "{[}", "*": "{*}", "\n": " "}
)


def as_latex(table: "DataFrame") -> str:
    """A plain tabular environment, which needs no LaTeX package."""
    head, *rows = (
        " & ".join(str(cell).translate(_ESCAPES) for cell in row) + r" \\"
        for row in (table.columns, *table.astype(object).fillna("").itertuples(index=False))
    )
    begin = rf"\begin{{tabular}}{{{'l' * len(table.columns)}}}"
    return "\n".join([begin, r"\hline", head, r"\hline", *rows, r"\hline", r"\end{tabular}", ""])
