"""SHACL validation of every node, with pySHACL as the judge."""
