from hypothesis import given
from hypothesis import strategies as st

from adapters.discord.render import message_arguments
from bot.partner.relay import cards_for

PIECES = st.sampled_from(["word ", "x" * 900, "*_" * 450, "\n", "#\n" * 300, "\n    indented", "```", "é", "[|"])


@given(st.lists(PIECES, max_size=25).map("".join))
def test_every_character_arrives_in_order_and_discord_cuts_none(text):
    def visible(written):
        return "".join(written.replace("`", "").split())

    cards = cards_for("Bo", text)
    assert visible("".join(part.text for each in cards for part in each.parts[1:])) == visible(text)
    embeds = [sent["embed"] for sent in map(message_arguments, cards) if "embed" in sent]
    assert not any(embed.description.endswith("…") for embed in embeds)
