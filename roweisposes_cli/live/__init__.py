"""The same model, one frame at a time."""
