"""Queries: their text, their parameters, their answers, and the index that they run on."""
