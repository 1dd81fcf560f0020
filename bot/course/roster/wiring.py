"""The actions and jobs of rosters."""

from functools import partial

from bot.course.roster import category, chores, linking, memory, moving, news, overview, uploading
from bot.runner import Job
from bot.services import Services

ACTIONS = (*linking.ACTIONS, *overview.ACTIONS, *uploading.ACTIONS, *moving.ACTIONS, *category.ACTIONS)


def jobs(services: Services) -> list[Job]:
    return [
        Job("link", partial(linking.emails_due, services), partial(linking.link_by_email, services), at_once=4),
        *(
            Job(name, partial(chores.due, services, access=access), partial(chores.work, services, access=access), 4)
            for name, access in (("channel", False), ("access", True))
        ),
        Job("roster-news", partial(news.due, services), partial(news.tell, services)),
        Job("forget", partial(memory.due, services), partial(memory.forget_old, services)),
    ]
