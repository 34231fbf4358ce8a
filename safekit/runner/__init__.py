"""Internal. Runs episodes into a folder: here or on Dask, as a study, a branch or a game."""
