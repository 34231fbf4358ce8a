"""Internal. Rates and their intervals, from a table of episodes."""
