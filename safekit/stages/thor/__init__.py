"""The `thor` stage. AI2-THOR shows the state and decides nothing."""
