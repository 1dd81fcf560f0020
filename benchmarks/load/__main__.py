"""Loads the real `deskmate run` process through loopback servers, and fails if a target is missed.

Usage: python -m benchmarks.load throughput|latency|growth|soak|university [OPTIONS]

Run it in the checkout, on Linux, with nothing else running. docs/sizing.md gives the method and the figures.
"""

import asyncio
from pathlib import Path
from typing import Literal

import typer

from benchmarks.load import measures
from benchmarks.load.university import compare

Platform = Literal["slack", "discord"]
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


def _finish(met: bool) -> None:
    print("The target is met." if met else "The target is missed.")
    raise typer.Exit(not met)


@app.command()
def throughput(platform: Platform, messages: int = 8000, postgresql: bool = False, workers: int = 0) -> None:
    """Messages a second from socket to stored score, beside the bare classifier."""
    if not postgresql:
        _finish(asyncio.run(measures.throughput(platform, messages)))
    from tests.support.postgres import PostgresServer

    with PostgresServer(durable=True) as server:
        _finish(asyncio.run(measures.throughput(platform, messages, server.new_database(), workers)))


@app.command()
def latency(platform: Platform, seconds: int = 60) -> None:
    """Waits at 50 messages a second, while the embedded model writes."""
    _finish(asyncio.run(measures.latency(platform, seconds)))


@app.command()
def growth(folder: Path, messages: int = 5000) -> None:
    """Intake and a weekly report, with 100,000 messages stored and with 1,000,000. FOLDER keeps both databases."""
    _finish(asyncio.run(measures.growth(folder, messages)))


@app.command()
def soak(minutes: int = 15) -> None:
    """Memory on both platforms at once, with reports, pairings and the sandbox."""
    _finish(asyncio.run(measures.soak(minutes)))


@app.command()
def university(courses: int = 500) -> None:
    """One course of 200 students, and many. This has no target."""
    asyncio.run(compare(courses))


app()
