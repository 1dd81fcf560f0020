"""The flags of `deskmate roster`."""

import typer

app = typer.Typer(help="Read and import class rosters.")
