"""Where a run's samples come from: GraphSQA, a probe, or the user."""
