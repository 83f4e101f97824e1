"""From messages that a program wrote for people to rows with an activity, attributes and a case."""
