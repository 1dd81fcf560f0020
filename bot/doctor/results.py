"""What a check comes to."""

import asyncio
import logging
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from adapters.platform import AdapterError, Advice, Finding
from bot.partner.models.client import ModelUnavailable
from bot.partner.sandbox.results import SandboxUnavailable
from bot.words import counted, listed, sentences
from classifier.labels import ClassifierError
from storage.errors import StoreError

_LONGEST_CHECK_SECONDS = 180
_TRY_AGAIN = "Run the doctor again in a few minutes."
_log = logging.getLogger(__name__)


class Status(StrEnum):
    OK = "ok"
    WARNING = "warning"
    """Worth knowing, though Deskmate works."""
    FAILED = "failed"


@dataclass(frozen=True)
class Result:
    subject: str
    status: Status = Status.OK
    detail: str = ""
    remedy: str = ""


def of_finding(finding: Finding) -> Result:
    status = Status.WARNING if isinstance(finding, Advice) else Status.FAILED if finding.problem else Status.OK
    return Result(finding.subject, status, finding.problem, finding.remedy)


def failure(subject: str, message: str) -> Result:
    """From an error's message, whose last sentence is its remedy."""
    *cause, remedy = sentences(" ".join(message.split()))
    return Result(subject, Status.FAILED, *((" ".join(cause), remedy) if cause else (remedy, _TRY_AGAIN)))


async def attempt(subject: str, check: Awaitable[Result | Sequence[Result]], extra_seconds: int = 0) -> list[Result]:
    """Whatever becomes of one check, the others go on."""
    seconds = _LONGEST_CHECK_SECONDS + extra_seconds
    try:
        async with asyncio.timeout(seconds):
            outcome = await check
    except (AdapterError, ClassifierError, ModelUnavailable, SandboxUnavailable, StoreError) as error:
        return [failure(subject, str(error))]
    except TimeoutError:
        return [Result(subject, Status.FAILED, f"No answer came in {seconds} s.", _TRY_AGAIN)]
    except OSError as error:
        cause = f"Cannot use {error.filename or 'the disk'}: {error.strerror}."
        return [Result(subject, Status.FAILED, cause, "Check the path, its permissions and the free space.")]
    except Exception as error:
        _log.exception("A check broke")
        remedy = "If that happens again, report it with the lines that were logged."
        return [Result(subject, Status.FAILED, f"The check itself broke ({type(error).__name__}).", remedy)]
    return [outcome] if isinstance(outcome, Result) else list(outcome)


def verdict(results: Sequence[Result]) -> str:
    failed, warned = (sum(each.status is status for each in results) for status in (Status.FAILED, Status.WARNING))
    found = [counted(number, noun) for number, noun in ((failed, "failure"), (warned, "warning")) if number]
    return f"{counted(len(results), 'check')}: {listed(found) or 'all is well'}."
