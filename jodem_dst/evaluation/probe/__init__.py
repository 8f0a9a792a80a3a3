"""Robustness probes: value substitution, error spread and calibration."""
