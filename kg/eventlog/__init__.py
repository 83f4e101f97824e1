"""Event logs in every format, read into one sorted, columnar form."""
