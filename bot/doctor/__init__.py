"""Checks an installation and its courses, and names the remedy for each fault."""
