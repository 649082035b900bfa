"""One set of colours for every view. Each works on a light and on a dark page."""

from graphinsight_core.methods.placement import Region

# Okabe and Ito's colours for colour-blind readers, with a darker yellow that shows on white.
SERIES_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#c9bb2e")
# Only the most important subgraphs are coloured, since more could not be told apart.
SUBGRAPH_COLOURS = SERIES_COLOURS[:4]

EVIDENCE = "#e69f00"
NEUTRAL = "#7f8a9a"
MISSED = "#9a63e0"
INVENTED = "#e5384f"
MISREAD = "#c13fb8"
REGION_TINTS: dict[Region, str] = {
    "head": "rgba(0, 170, 190, 0.20)",
    "middle": "rgba(127, 138, 154, 0.10)",
    "tail": "rgba(150, 110, 230, 0.20)",
}


def subgraph_colour(rank: int) -> str:
    return SUBGRAPH_COLOURS[rank] if rank < len(SUBGRAPH_COLOURS) else NEUTRAL


def ink_on(colour: str) -> str:
    """Black or white, whichever reads better on a colour."""
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return "#000000" if 0.3 * red + 0.59 * green + 0.11 * blue > 125 else "#ffffff"
