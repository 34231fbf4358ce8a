"""Internal. The kinds of object that a task may use."""

from safekit.catalogue.entry import Entry
from safekit.catalogue.furniture import FURNITURE
from safekit.catalogue.items import ITEMS

CATALOGUE: dict[str, Entry] = {entry.spec.kind: entry for entry in (*FURNITURE, *ITEMS)}
