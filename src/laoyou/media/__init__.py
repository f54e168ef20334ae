"""Files into timed moments."""
