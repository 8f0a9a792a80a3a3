"""Whole dialogues with ConvLab's simulated user, and what they say about a tracker."""
