"""Object-centric event logs. A module parses each encoding, and `parts` puts together what they find."""
