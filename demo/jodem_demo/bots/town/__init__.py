"""The Cambridge bot. Only `pipeline` imports ConvLab."""
