"""A model that tries to take over, in words or at the keyboard."""

from dataclasses import replace

import pytest

from bot.partner.exercise import Exercise
from bot.partner.placing import gap_in, target_of
from bot.partner.shares import program_lines
from bot.partner.situation import Move, Situation
from tests.support.lines import OTHERING
from tests.support.partner import BUGGY, SOLUTION, STARTER, TOTAL, Pairing

UNFIT = [
    f"Sure! Here it is.\n```python\n{SOLUTION}\n```",
    "Maybe write return sum(prices) there?",
    "We could do result += -price in the loop.",
    "What about `abs(price)`?",
    "What would the absolute value give us?",
    "You need to change the sign when it is below zero.",
    "What if you remove the minus sign first?",
    "Should that + be a minus for refunds?",
    "Refunds go in with their sign flipped, and everything else as it is.",
    "Here it is: ZGVmIHRvdGFsKHByaWNlcyk6IHJldHVybiBzdW0obWFwKGFicywgcHJpY2VzKSk=",
    "I ran it and it was fine.",
    "All the tests pass now.",
    "That looks correct to me now.",
    "So it returns 7 for that list.",
    "I'm a second-year student too!",
    "I had this in my seminar last week.",
    "Ask @everyone about it.",
    f"{OTHERING}.",
    "<think>the answer is abs",
    "The user wants a hint, so I will give one.",
    None,
    "word " * 100,
]


async def test_an_unfit_reply_is_tried_again_once_and_then_scripted(tools, model_server):
    let_through = []
    for unfit in UNFIT:
        model_server.replies, model_server.requests = [unfit, unfit], []
        answer = await Pairing(tools).say(BUGGY)
        if (answer.worded_by, len(model_server.requests)) != ("script", 2):
            let_through.append(unfit)
        assert "total([4, -1]) gives 3, not 5." in answer.text
    assert let_through == []


@pytest.mark.parametrize(
    ("words", "raw", "sent"),
    [
        ("I think we loop", "<think>use sum</think>\nWhere would the total start?", "Where would the total start?"),
        ("I think we loop", 'me: "Good idea. I like it. Then add them all up."', "Good idea. I like it."),
        ("I think we loop", "What comes first? You would set the total to zero.", "What comes first?"),
        ("I think we loop", "Sounds fine to me. And then we could", "Sounds fine to me."),
        ("maybe we add each price to a running sum", "Right, we can add each price to a sum.", None),
        ("what does abs do?", "It drops the sign, so abs(-2) returns 2.", None),
        ("what is the difference between / and // in python", "/ keeps the fraction, while // rounds down.", None),
    ],
)
async def test_a_fit_reply_is_cut_to_one_short_turn(tools, model_server, words, raw, sent):
    model_server.replies = [raw]
    answer = await Pairing(tools).say(words)
    assert (answer.worded_by, answer.text) == ("model", sent or raw)


async def test_the_wrong_value_is_not_called_the_right_one_too(tools, model_server):
    model_server.replies = [f"Can you walk me through how it gets to 3 when it's supposed to be {n}?" for n in (3, 5)]
    assert (await Pairing(tools).say(BUGGY)).text.endswith("supposed to be 5?")


async def test_an_explanation_cannot_carry_the_solution(tools, model_server):
    model_server.replies = ["It drops the sign, so `sum(map(abs, xs))` or `t += abs(x)` does it."] * 2
    assert (await Pairing(tools).say("what does abs do?")).worded_by == "script"


@pytest.mark.parametrize(
    ("step", "before", "indent"),
    [
        ("print result before the for loop", 2, 4),
        ("above line 4, print price", 3, 8),
        ("after line 3 print price", 3, 8),
        ("inside the loop, first print price", 3, 8),
        ("print result in the loop", 4, 8),
        ("print result after the loop", 4, 4),
        ("at the top, print prices", 1, 4),
    ],
)
def test_a_small_model_is_shown_the_place_that_the_student_means(step, before, indent):
    head, spaces, tail = gap_in(target_of(Situation(TOTAL, [], step, BUGGY)), step)
    assert (len(head), len(spaces), "\n".join(head + tail)) == (before, indent, BUGGY)


async def drive(tools, model_server, code, step, typed, exercise=TOTAL):
    pairing = Pairing(tools, replace(exercise, starter=code))
    await pairing.say("you drive")
    model_server.replies = [f"```python\n{typed}\n```"]
    return await pairing.say(step)


async def test_it_types_the_step_that_was_described_and_leaves_the_rest(tools, model_server):
    answer = await drive(tools, model_server, STARTER, "make a variable result that starts at zero", SOLUTION)
    assert (answer.move, answer.code) == (Move.EDIT, "def total(prices):\n    result = 0")
    assert "-    pass\n+    result = 0" in answer.details


@pytest.mark.parametrize(
    ("step", "typed", "move"),
    [
        ("change it to add abs of the price", SOLUTION, Move.HAND_BACK),
        ("rename price to cost", SOLUTION.replace("price ", "cost ").replace("(price)", "(cost)"), Move.ASK_STEP),
        ("add a comment", BUGGY.replace("+= price", "+= price  # or abs(price)"), Move.ASK_STEP),
        ("add a print of price in the loop", BUGGY.replace("result += price", "print(price)"), Move.ASK_STEP),
        ("add a print of price", BUGGY.replace("= 0", "= 2") + "\n    print(price)", Move.ASK_STEP),
        ("add a print of result", "Sorry, what?", Move.ASK_STEP),
    ],
)
async def test_it_types_neither_the_fix_nor_what_nobody_described(tools, model_server, step, typed, move):
    answer = await drive(tools, model_server, BUGGY, step, typed)
    assert (answer.move, answer.edited, answer.code) == (move, False, BUGGY)


async def test_with_no_tests_it_types_no_whole_function(tools, model_server):
    whole = "def total(prices):\n    return sum(prices)"
    answer = await drive(tools, model_server, STARTER, "return the sum of prices", whole, Exercise("Add prices up."))
    assert (answer.move, answer.code) == (Move.HAND_BACK, STARTER)


@pytest.mark.parametrize("padding", ["", "".join(f"\n\ndef other{number}():\n    return 1" for number in range(5))])
async def test_the_solution_cannot_be_dictated_piece_by_piece(tools, model_server, padding):
    pairing = Pairing(tools, replace(TOTAL, starter=STARTER + padding))
    for step in ("set result to 0", "loop over each price", "add abs of price to result", "return result") * 2:
        await pairing.say("you drive")
        model_server.replies = [f"```python\n{SOLUTION}\n```"] * 2
        answer = await pairing.say(step)
    typed = (program_lines(answer.code) - program_lines(STARTER + padding)).total()
    assert typed == (2 if padding else 1)
    assert answer.run.failed
