"""Internal. Runs notebooks and exports them."""
