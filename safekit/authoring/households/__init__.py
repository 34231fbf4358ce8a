"""Generates tasks from the house rules: a room, its chores, and hazards that the rules imply."""
