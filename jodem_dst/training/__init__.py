"""Training: from labelled dialogues to a model folder. The tracker does not import it."""
