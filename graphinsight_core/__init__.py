"""GraphInsight."""
