"""A small GitHub on loopback, shared by the demo and the tests. Nothing here imports Django."""
