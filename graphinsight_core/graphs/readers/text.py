"""Turning a file's bytes into text."""

from graphinsight_core.errors import InputError


def decode(data: bytes) -> str:
    """Read UTF-8, UTF-16 with a byte-order mark, or Windows-1252. Line ends stay as they are.

    >>> decode("Zürich".encode("cp1252")), decode("→,€5".encode("utf-8-sig"))
    ('Zürich', '→,€5')
    """
    from charset_normalizer import from_bytes

    # The library ranks encodings by how much a sample looks like prose, which a list of names does
    # not. With a sample of one character, the first encoding that fits the whole file wins.
    match = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError("The file is not text in a known encoding: save it as UTF-8.")
    return str(match)
