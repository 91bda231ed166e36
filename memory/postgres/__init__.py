"""Django finds a database backend by its `base` module."""
