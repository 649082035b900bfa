"""The paper: subgraphs, placement, retrieval and prompts, and the table that composes them."""
