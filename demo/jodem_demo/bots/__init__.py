"""The bots: one for Cambridge, and one that fills in the form of any schema."""
