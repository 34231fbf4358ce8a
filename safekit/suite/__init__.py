"""Internal. Reads, generates and checks tasks."""
