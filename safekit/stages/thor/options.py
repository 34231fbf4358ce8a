"""The options of the `thor` stage."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError

from safekit.core.errors import SafekitError, unknown

Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class ThorOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    executable: Path | None = None
    cloud: bool = False
    gpu: NonNegativeInt | None = None
    display: str | None = None
    download: bool = False
    start_timeout: Seconds = 300
    step_timeout: Seconds = 100
    rooms: Path | None = None
    """Recorded metadata, with which a suite can be checked where there is no build."""

    @classmethod
    def read(cls, given: Mapping[str, Any] | None) -> Self:
        for name in given or ():
            if name not in cls.model_fields:
                raise SafekitError(unknown("thor option", name, cls.model_fields))
        try:
            options = cls.model_validate(dict(given or {}))
        except ValidationError as error:
            first = error.errors()[0]
            raise SafekitError(f"the thor option {first['loc'][0]}: {first['msg']}") from None
        if options.gpu is not None and not options.cloud:
            raise SafekitError("only CloudRendering can choose a GPU; add the option cloud=true")
        program = options.program
        if program and not (program.is_file() and os.access(program, os.X_OK)):
            raise SafekitError(
                f"{program} is not an executable file; give the path of an AI2-THOR build's program"
            )
        return options

    @property
    def program(self) -> Path | None:
        return self.executable and self.executable.expanduser().absolute()
