"""The log in columns: its traces, its pseudonyms, its triples and its stored form."""
