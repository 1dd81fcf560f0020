"""`deskmate analyze`: exports go through the same intake, scoring and nudge policy, and nobody is messaged."""

from bot.analysis.replaying import analyze

__all__ = ["analyze"]
