"""The `deskmate` command."""
