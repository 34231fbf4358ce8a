"""Internal. Parses and evaluates BDDL."""
