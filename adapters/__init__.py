"""Everything that knows a chat platform or an export format."""
