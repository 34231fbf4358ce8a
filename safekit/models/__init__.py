"""Internal. Gets text from a model."""
