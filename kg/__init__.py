"""Recover a system's business logic from its event log, as a knowledge graph."""
