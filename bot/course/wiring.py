"""The actions and jobs of a course."""

from functools import partial

from bot.actions import Action
from bot.course import asking, consent, own_data, passing_on, setup, staff, term
from bot.course.facilitation.prompting import Prompter
from bot.course.roster import wiring as roster
from bot.course.settings import forms, transfer
from bot.runner import Job
from bot.services import Services


def actions(before_leaving: consent.BeforeLeaving, term_report: term.TermReport) -> list[Action]:
    parts = (own_data, asking, roster, setup, staff, forms, transfer)
    declared = [action for part in parts for action in part.ACTIONS]
    return [*consent.actions(before_leaving), *declared, *term.actions(term_report)]


def jobs(services: Services) -> list[Job]:
    prompter = Prompter(services)
    return [
        Job("request", partial(passing_on.due, services), partial(passing_on.step, services)),
        Job("prompt", prompter.due, prompter.prompt, every=60),
        *roster.jobs(services),
    ]
