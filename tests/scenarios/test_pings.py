"""Whatever a student, an admin or a model writes, the bot pings nobody with it."""

from tests.support.campus import ADMIN, TA
from tests.support.lines import OTHERING


async def test_no_mention_in_a_name_a_quote_a_relay_or_a_models_reply_pings(campus):
    await campus.set_up_course()
    dan = getattr(campus.users["Dan"], "id", campus.users["Dan"])
    mentions = f"@everyone @here <!channel> <@{dan}>"
    await campus.command(ADMIN, "herons", "add-team", name="@everyone <!here>")
    await campus.say("Bo", "herons", f"@Dan @everyone {OTHERING}")
    await campus.wait(minutes=1)
    [nudge] = await campus.inbox("Bo")

    campus.model_server.replies = [f"Shall we ask {mentions}?"] * 2
    asked = await campus.say("Bo", "herons", f"@Deskmate we have to sort a list, {mentions}")
    [reply] = await campus.posts("herons", thread=asked)
    assert not campus.model_server.replies

    await campus.pair_classmates("Cleo", "Ana Ruiz")
    await campus.say("Cleo", None, f"look, @Dan {mentions}")
    relayed = await campus.latest("Ana Ruiz")
    await campus.command(TA, "staff", "report")
    echoed = await campus.command(TA, "staff", "contacts", contacts=mentions)

    assert all("everyone" in each.text for each in (nudge, relayed, echoed))
    posts = [*await campus.posts("staff"), *await campus.posts("herons")]
    assert [each.text for each in (nudge, reply, relayed, echoed, *posts) if each.pings] == []
    assert (await campus.say("Bo", "general", "@Dan hello")).pings, "a ping would show"
