"""Where events come from. Each format or system is a `Source`, which gives pieces of raw rows."""
