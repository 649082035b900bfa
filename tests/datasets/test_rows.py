import io

import openpyxl
import pytest

from graphinsight_core import InputError
from graphinsight_core.datasets.rows import read_rows
from graphinsight_core.graphs.readers.refusals import LIMITS


def test_a_workbook_of_samples_is_held_to_the_limits_of_any_other(monkeypatch):
    book = openpyxl.Workbook()
    book.active.append(["question", "answer"])
    book.active.append(["How many?", 3])
    book.save(file := io.BytesIO())
    (row,) = read_rows(file.getvalue(), ["question"])
    assert row == ("row 2", {"question": "How many?", "answer": "3"})
    monkeypatch.setitem(LIMITS, "bytes of cells", 1000)
    with pytest.raises(InputError, match="more than 1,000 bytes of cells"):
        read_rows(file.getvalue(), ["question"])
