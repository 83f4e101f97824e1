"""Other triple stores: loading a build into one, and asking it there."""
