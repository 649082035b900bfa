"""The paper: blocks, placement, retrieval and prompts, and the table that composes them."""
