"""Runs students' code in CPython on WASI, in worker processes."""
