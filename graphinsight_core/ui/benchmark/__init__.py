"""The Benchmark page's parts, and the choice of a run that other pages share."""

from graphinsight_core.ui.benchmark.picker import choose_run, provenance, run_picker

__all__ = ["choose_run", "provenance", "run_picker"]
