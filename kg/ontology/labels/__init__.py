"""Splits an activity's label into its action and its object."""
