"""Changed copies of dialogues, for training, for the probe and for the noisy simulated user."""
