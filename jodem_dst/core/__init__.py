"""The state, the schema, value kinds and the update (Algorithm 1). No torch, no files."""
