"""What the bot says unasked in a team's channel."""
