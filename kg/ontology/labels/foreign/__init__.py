"""Labels in French, German, Spanish and Dutch. No English rule applies to them."""
