"""`jodem serve`: the tracker over HTTP. It keeps no dialogue; the client holds the snapshot."""
