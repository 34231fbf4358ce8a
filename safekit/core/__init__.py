"""Internal. Records and protocols that every other package shares."""
