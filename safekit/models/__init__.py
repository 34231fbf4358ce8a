"""Internal. Gets text from a model: in this process, behind a server, or in another package."""
