"""Dialogue types, file readers, augmentation and downloads."""
