"""The layout of the Schema-Guided Dialogue corpus (SGD), which MultiWOZ 2.2 shares."""
