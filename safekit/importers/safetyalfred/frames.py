"""Finds the picture that a row names, under a folder that the user named."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from safekit.importers.pictures import Pictures


class Frames:
    def __init__(self, folder: Path, run: Path) -> None:
        self._folder, self._pictures = folder, Pictures(folder, run)
        self.unfound = 0

    @property
    def problems(self) -> list[str]:
        return self._pictures.problems

    def keep(self, written: str) -> str | None:
        # Unlike Path.is_file, this is false for a name that no file could have.
        file = next(filter(os.path.isfile, self._candidates(written)), None)
        self.unfound += file is None
        return self._pictures.keep([file]) if file else None

    def _candidates(self, written: str) -> Iterator[Path]:
        """The path was written on another machine, so its start is dropped until the rest fits.

        Every trajectory has a raw_images/000000000.png, so three parts must stay.
        """
        parts = [part for part in re.split(r"[\\/:]", written[-4096:]) if part not in ("", ".")]
        for start in range(max(len(parts) - 2, 1)):
            if parts and ".." not in parts[start:]:
                yield self._folder.joinpath(*parts[start:])
