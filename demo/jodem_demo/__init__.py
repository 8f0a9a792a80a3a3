"""A chat that shows the state live."""
