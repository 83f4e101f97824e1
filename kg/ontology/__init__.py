"""The ontology, learned from the model by CONSTRUCT rules."""
