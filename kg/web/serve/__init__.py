"""A read-only SPARQL 1.1 Protocol endpoint on a build folder, with a page to query it from."""
