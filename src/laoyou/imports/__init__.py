"""Other systems' files, read into rows. Nothing here writes."""
