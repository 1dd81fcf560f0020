"""What a study is made of."""

import unicodedata
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict

HUMAN = "human"


def _encodable(value: object) -> object:
    """Half an emoji is legal in JSON, and in no file that is written from it."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_encodable)]
Name = Annotated[Text, AfterValidator(lambda name: unicodedata.normalize("NFKC", name).strip().casefold())]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)


class Turn(Record):
    speaker: Name
    text: Text
    code: Text | None = None
    source: Name | None = None
    details: Text | None = None
    move: Text | None = None


class Dialogue(Record):
    task: Text | None = None
    exercise: Text | None = None
    starter: Text | None = None
    turns: list[Turn]

    def code_states(self) -> list[str]:
        """The code before each turn, and after the last."""
        states = [self.starter or ""]
        for turn in self.turns:
            states.append(states[-1] if turn.code is None else turn.code)
        return states


class Reply(Record):
    source: Text
    text: Text
    code: Text
    details: Text = ""


class Point(Record):
    """A place in a dialogue. `turn` counts the turns before it."""

    id: str
    dialogue: Text
    turn: int
    position: str
    recorded: Reply


class Study(Record):
    dialogues: dict[Text, Dialogue]
    points: list[Point]

    def history(self, point: Point) -> list[Turn]:
        return self.dialogues[point.dialogue].turns[: point.turn]

    def replier(self, point: Point) -> str:
        return self.dialogues[point.dialogue].turns[point.turn].speaker

    def code_before(self, point: Point) -> str:
        return self.dialogues[point.dialogue].code_states()[point.turn]


class Generated(Record):
    """One system's replies, by point."""

    system: str
    model: Text
    replies: dict[str, Reply]


class Assignment(Record):
    """What an id in a workbook stands for."""

    rater: str
    point: str
    source: str


def differs(before: str, after: str) -> bool:
    return before.strip() != after.strip()
