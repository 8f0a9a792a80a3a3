"""Makes ConvLab runnable: its packages, its data and the files that it would download."""
