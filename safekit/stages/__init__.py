"""Internal. A stage shows a state; it never decides anything."""
