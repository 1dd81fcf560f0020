"""How far each team's channel has been read."""
