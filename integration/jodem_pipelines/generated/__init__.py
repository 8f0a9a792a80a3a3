"""Training dialogues that the corpus lacks: requests, simulated users and terse typists."""
