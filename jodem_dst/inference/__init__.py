"""From text to decisions: tokenisation, runtimes and decoding."""
