"""Stops a notebook that papermill has given a parameter which it does not have."""

import re

from IPython.core.getipython import get_ipython

from safekit.core.errors import SafekitError, unknown

# How papermill begins the cell that it adds.
_INJECTED = "# Parameters\n"
_ASSIGNED = re.compile(r"^([^\s=#]+) = ", re.MULTILINE)


def check_parameters() -> None:
    """Stop a notebook that was given a misspelt parameter.

    papermill only warns of one, and runs the notebook with the default. Call this in the first cell
    after the notebook's parameters. It does nothing if papermill gave none.

    Raises:
        SafekitError: A parameter was given that no earlier cell sets.
    """
    shell = get_ipython()
    cells: list[str] = shell.user_ns["In"] if shell else []
    last = max((at for at, cell in enumerate(cells) if cell.startswith(_INJECTED)), default=0)
    own = "\n".join(cell for cell in cells[:last] if not cell.startswith(_INJECTED))
    declared = dict.fromkeys(_ASSIGNED.findall(own))
    for name in _ASSIGNED.findall(cells[last]) if declared else ():
        if name not in declared:
            raise SafekitError(unknown("parameter", name, declared))
