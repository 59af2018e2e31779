"""Node embeddings without labels. The names here are the public surface; submodules are internal."""

__version__ = "0.1.0"
