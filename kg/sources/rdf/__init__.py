"""Events that are RDF already: in files or at a SPARQL endpoint."""
