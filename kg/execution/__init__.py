"""Runs a step over the parts of a log, on threads or on Dask."""
