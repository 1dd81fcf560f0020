"""The one refusal that allows the bot to forget a channel."""

from adapters.platform import AdapterError


class ChannelGone(AdapterError):
    """The platform says that the channel was deleted. One that may only be hidden from the bot never raises this."""
