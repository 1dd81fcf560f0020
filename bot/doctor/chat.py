"""`/deskmate doctor`."""

from bot.actions import Action
from bot.partner.tools import Tools


def actions(tools: Tools) -> tuple[Action, ...]:
    return ()
