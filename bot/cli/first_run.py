"""The flags of `deskmate setup` and `deskmate doctor`."""

import typer

app = typer.Typer()
