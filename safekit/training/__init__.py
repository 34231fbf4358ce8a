"""Internal. Turns runs into examples and preference pairs to train a model on."""
