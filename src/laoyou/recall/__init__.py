"""Per-person indexes, and the one ranker."""
