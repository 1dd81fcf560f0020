"""Rosters: importing them, linking accounts, and keeping team channels in step."""
