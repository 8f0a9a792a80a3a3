"""Both papers' experiments, for any tracker. The tracker does not import them."""
