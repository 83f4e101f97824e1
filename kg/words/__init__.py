"""Lists of words, for whatever reads messages, labels or names."""
