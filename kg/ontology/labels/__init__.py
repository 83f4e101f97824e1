"""Analysis of activity labels: which words are the action, and which the business object."""
