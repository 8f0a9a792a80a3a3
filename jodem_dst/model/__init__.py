"""The network, its configuration, its folder on disk and its export."""
