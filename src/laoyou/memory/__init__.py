"""Facts: how they are drawn from the log, and put before a model."""
