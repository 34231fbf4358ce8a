"""Internal. The kernel's side of the widgets; their front ends are in the top-level `widgets/`."""
