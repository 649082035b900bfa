"""Ready-made runs, from a taste to the paper's size."""

from dataclasses import dataclass

from graphinsight_core.experiments.runs.settings import SWEEPS, RunSettings
from graphinsight_core.tasks.table import GRAPHSQA, TASKS

PAPER_METHODS = ("raw", "cot", "few_shot", "bag", "bfs", "dfs", "sp", "al", "am", "graphinsight")
ABLATION_METHODS = ("raw", "reorder_only", "retrieval_only", "graphinsight-agent", "graphinsight")
AGENT_METHODS = ("raw", "raw+agent", "graphinsight-agent", "graphinsight")
_SIMPLE = ("node_count", "max_weight", "edge_weight", "degree", "neighbors")
# A list takes a small model longer to write than the graph took to read.
_SHORT_ANSWERS = ("node_count", "max_weight", "edge_weight", "has_edge", "degree")
_COMPOSITE = tuple(key for key in GRAPHSQA if TASKS[key].level == "composite")


@dataclass(frozen=True)
class Preset:
    label: str
    about: str
    settings: RunSettings


PRESETS = {
    "taste": Preset(
        "Taste",
        "Raw order against GraphInsight, on five tasks and eight small graphs.",
        RunSettings(8, (15, 20), _SHORT_ANSWERS),
    ),
    "ablation": Preset(
        "Ablation",
        "What the order, retrieval and the agent each add (Table 2).",
        RunSettings(10, (15, 40), (*_SIMPLE, "neighbors_linked_to"), methods=ABLATION_METHODS),
    ),
    "agent": Preset(
        "Agent",
        "The composite tasks, with and without the agent (Figure 5).",
        RunSettings(8, (15, 30), _COMPOSITE, methods=AGENT_METHODS),
    ),
    "sizes": Preset(
        "Sizes",
        "All 21 tasks on graphs of 15 to 200 nodes (Figure 4).",
        RunSettings(24),
    ),
    "sweeps": Preset(
        "Sweeps",
        "GraphInsight as α+β, α:β and γ vary (Figures 6 and 7).",
        RunSettings(8, (30, 60), _SIMPLE, sweeps=tuple(SWEEPS)),
    ),
    "paper": Preset(
        "Paper",
        "The paper's size: 2,600 macro and 7,800 micro questions under its ten methods (Table 1).",
        RunSettings(520, questions=15, methods=PAPER_METHODS),
    ),
}
