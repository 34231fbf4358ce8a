"""Internal. Turns tables into figures, and figures into files."""
