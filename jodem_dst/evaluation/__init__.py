"""Metrics and robustness analyses. The tracker does not import them."""
