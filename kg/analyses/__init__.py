"""What is mined from a log: a package for each result. `registry` lists them."""
