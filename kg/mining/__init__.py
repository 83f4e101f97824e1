"""Process models and clusters, computed in columns. Knows no RDF and no files."""
