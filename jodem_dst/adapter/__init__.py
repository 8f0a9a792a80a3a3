"""The parts of `JoDeMDST` that work on ConvLab's plain data, and need no ConvLab."""
