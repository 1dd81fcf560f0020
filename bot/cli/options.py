"""Flags that many commands share."""

from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print only JSON.")]
CourseName = Annotated[str | None, typer.Option("--course", help="The course's name or id, if there are several.")]
