"""System policies that work with the tracker's states."""
