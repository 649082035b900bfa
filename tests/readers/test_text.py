"""Bytes become the text that was saved, however short it is and however unlike prose."""

import random

import pytest

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.text import decode

WESTERN = ["Zürich", "Genève", "€5", "µ", "O’Neil", "x{}[]<>#", "007", "Ñu", "a"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_short_lists_of_names(encoding):
    rng = random.Random(encoding)
    names = WESTERN if encoding == "cp1252" else [*WESTERN, "北京", "→", "👩‍💻", "Ира"]
    for _ in range(200):
        text = "\r\n".join(",".join(rng.sample(names, 2)) for _ in range(rng.randint(1, 4)))
        assert decode(text.encode(encoding)) == text


def test_bytes_that_fit_no_encoding_are_refused():
    with pytest.raises(InputError, match="save it as UTF-8"):
        decode(b"a,\x81\xff")
