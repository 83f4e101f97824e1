"""The jobs that users start, each joining the steps before it."""
