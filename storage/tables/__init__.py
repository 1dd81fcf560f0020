"""The schema, by subject. A change here needs a migration."""

from storage.tables import reading, rosters
from storage.tables.courses import Change, ConsentMode, Course, Duty, Gap, GapReason, KeyCheck, NudgeMode, Staff, Team
from storage.tables.outbox import Delivery, Outgoing
from storage.tables.pairings import Guest, ModelUse, Offer, Pairing, Turn, Upload
from storage.tables.reports import Report
from storage.tables.students import Account, Choice, Consent, HelpRequest, Membership, Student
from storage.tables.talk import Context, Deletion, Message, Nudge, NudgeCause, Prompt, Utterance

__all__ = [
    "Account",
    "Change",
    "Choice",
    "Consent",
    "ConsentMode",
    "Context",
    "Course",
    "Deletion",
    "Delivery",
    "Duty",
    "Gap",
    "GapReason",
    "Guest",
    "HelpRequest",
    "KeyCheck",
    "Membership",
    "Message",
    "ModelUse",
    "Nudge",
    "NudgeCause",
    "NudgeMode",
    "Offer",
    "Outgoing",
    "Pairing",
    "Prompt",
    "Report",
    "Staff",
    "Student",
    "Team",
    "Turn",
    "Upload",
    "Utterance",
    "reading",
    "rosters",
]
