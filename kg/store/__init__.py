"""Build folders and triple stores: keeping, querying and moving the graph."""
