"""The public object, its settings and wiring, and the use cases that cross rooms."""
