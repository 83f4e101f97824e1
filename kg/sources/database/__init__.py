"""Databases: the rows of a table or of a query, from an SQLite file or a server."""
