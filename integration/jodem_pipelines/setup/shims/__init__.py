"""Files that `jodem setup-convlab` puts where ConvLab would otherwise download code."""
