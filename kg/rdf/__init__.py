"""The vocabulary, IRIs, and the mapping of tables to triples."""
