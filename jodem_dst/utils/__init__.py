"""Plumbing that knows nothing of dialogues: files, the terminal and the processor."""
