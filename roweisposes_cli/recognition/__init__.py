"""Training a recogniser on some clips of a corpus, and using it on others."""
