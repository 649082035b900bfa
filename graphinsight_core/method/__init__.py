"""How a graph is put to a model: blocks, placement, retrieval and descriptions."""
