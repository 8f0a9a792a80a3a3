"""The data that the bundled model learns from. It is not part of the wheel."""
