"""`--wide`: from a table with a row for each case and a column of times for each step, to events."""
