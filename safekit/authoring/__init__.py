"""Internal. Makes new tasks in the paper's three stages: a safety tip, a scenario, then goals."""
