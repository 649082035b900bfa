"""Finding out why an answer was wrong, by asking again with one thing changed."""
