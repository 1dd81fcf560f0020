"""Imports, link codes, and the changes to channels that they cause."""
