"""The partner's scripted sentences: for what must be said exactly, and for when a model's words will not do."""

from collections.abc import Sequence
from itertools import product

from bot.partner.situation import Move

INTRODUCTION = "Hi, I'm Deskmate, an AI."
STILL_LOADING = "My language model is still being set up, so I'll keep it simple."
MODEL_DOWN = "I can't reach my language model just now, so I'll keep it simple."
MODEL_BUSY = "My language model is busy with other pairs, so I'll keep it simple."
OVER_BUDGET = "We've used up today's share of my language model, so I'll keep it simple until tomorrow."
OTHER_LANGUAGE = "I can only run Python, so in {language} we'll talk it through and you run it."
DEFAULT_CONTACTS = "your TA, your instructor or your school's counselling service"

OPENERS = {
    Move.DECLINE_TAKEOVER: (
        "I won't write it for you, but I'll think it through with you.",
        "Still no, sorry: the solution should be yours.",
        "I'm not handing it over, even in pieces.",
        "That's the one thing I won't do, but I'm staying on it with you.",
        "I'd rather we got there together.",
    ),
    Move.SAY_AI: (
        "I'm an AI, not a person, so I have no classes or life outside this chat.",
        "I'm an AI: a program that acts as a study partner, only here in the chat.",
        "I'm an AI rather than a real classmate, though I do like pairing.",
    ),
    Move.ADMIT_UNSURE: (
        "I don't know how your course handles that, so it's one for your TA.",
        "I'd only be guessing: the course's own pages or your TA would know.",
    ),
    Move.DOUBT: ("Hmm, I have my doubts about that.", "I'm not convinced, to be honest.", "I'm not so sure."),
    Move.ASK_TO_RUN: ("I can't run this from here, so I don't know.", "I can read our code, but I can't run it."),
    Move.TAKE_KEYBOARD: ("Okay, I'll type and you navigate.", "Sure, I've got the keyboard.", "Swapped: I'm driving."),
    Move.HAND_BACK: ("The keyboard's yours, and I'll navigate.", "You're driving again.", "Over to you, then."),
    Move.SUMMARISE_FOR_TA: (
        "This could be a good one for a TA, so here's a summary that you can take to them.",
        "Here's an up-to-date summary that you could show a TA.",
    ),
    Move.SHOW_CODE: ("Here's our code so far.", "This is what we have.", "Our code now looks like this."),
    Move.SHOW_TASK: ("The task is below.", "Here's the task again."),
    Move.ASK_FOR_CODE: ("I can't tell where that goes, so our code is unchanged.", "I haven't put that piece in."),
    Move.EDIT: ("Typed that in.", "Okay, that's in.", "Done, see the change below.", "Added it as you said."),
    Move.OFFER_SWAP: ("That sounds like a step I could type.", "You've been driving for a while."),
    Move.REFER_TO_STAFF: (
        "That sounds really hard, and it matters more than this code.",
        "I'm taking that seriously, and the code can wait.",
        "Thank you for telling me. You don't have to carry this alone.",
        "I'm sorry you're going through that, and I'm glad you said so.",
    ),
}
NO_ROOM = (
    "Any more from me and over half of the program would be mine, so this bit is yours.",
    "I never type more than half, so I need a few lines from you first.",
)
NOTHING_TO_HALVE = ("I never type more than half, so start us off with a line or two, and then we can swap.",)
HALF_REACHED = ("That's my half for now, so the next line is yours.", "The next line is yours, to keep us even.")
CLUE_INSTEAD = ("I won't write it for you, but here's a clue.", "Still no, sorry, but this may help.")
GOT_THE_CODE = ("I've got the code.", "Thanks, I've got that version.", "Okay, that's our code now.")
LAST_PIECE = (
    "That step could be the one that finishes it, so I'd like you to type it.",
    "That's the heart of it, so the keyboard goes back to you.",
)
EXAMPLE_INTRODUCTIONS = ("Let's start from an example:", "Here's a case to work from:")
PRAISE = ("Nice work.", "Well done.", "Good stuff.")
NO_CODE = ("We have no code yet.", "There's no code to look at yet.")
STILL_FAILING = ("One thing before you go: {score}", "Just so you know: {score}")

_NEXT = ("What's the next step?", "What would you like to try next?", "Where do we go from here?", "What comes next?")
_TRACE = (
    "Shall we trace that one by hand?",
    "Which line do you think is behind that?",
    "Where does it first do something you didn't expect?",
    "What would we see if we printed the values along the way?",
)
_SMALL_STEP = (
    "How would you do a tiny example on paper?",
    "What's the first step, in plain words?",
    "Which bit feels hardest?",
    "How would you split it into two or three steps?",
)
_EDGES = (
    "Which input do you think is most likely to trip it up?",
    "What should it do with the smallest possible input?",
    "Is there an odd case that we haven't tried?",
)
CLOSERS = {
    Move.ASK_TASK: ("What are we working on?", "What's the task, in a sentence or two?"),
    Move.PLAN: _SMALL_STEP,
    Move.ASK_IDEA: ("What do you have in mind so far?", *_NEXT),
    Move.REACT: (
        "How would that play out on a small example?",
        "Want to sketch that in code, so we can both look at it?",
        "What could go wrong with that approach, do you think?",
    ),
    Move.DOUBT: ("What would happen on an input that we haven't seen yet?", "How could we check that?"),
    Move.SUGGEST_EDGE_CASE: _EDGES,
    Move.POINT_AT_ERROR: ("What do you make of that line?", "Can you see what's going on there?", *_TRACE[1:]),
    Move.POINT_AT_FAILURE: _TRACE,
    Move.CELEBRATE: ("What do you think made the difference?", *_EDGES),
    Move.REPORT_RUN: ("What do you make of that?", "Is that what you expected?", *_NEXT),
    Move.ASK_TO_RUN: ("Could you run it and paste what you get?", "What do you see when you run it?"),
    Move.SHOW_CODE: _NEXT,
    Move.SHOW_TASK: ("Which part is least clear?", "How would you put it in your own words?"),
    Move.ASK_FOR_CODE: ("Could you post the whole function or program?", "Can you paste all of it, with the change?"),
    Move.EXPLAIN: (
        "I'm not sure I can explain that well. Shall we try a tiny example and see what it does?",
        "I don't want to guess at that one. What does the documentation say?",
    ),
    Move.HINT: _TRACE,
    Move.SUMMARISE_FOR_TA: ("I'm happy to keep trying meanwhile.", "We can carry on here too, if you like."),
    Move.DECLINE_TAKEOVER: _SMALL_STEP,
    Move.OFFER_SWAP: ("Want to swap, so that you navigate for a bit?", "Shall I take the keyboard while you navigate?"),
    Move.TAKE_KEYBOARD: ("What's the next line, in your words?", "What should I type first?"),
    Move.HAND_BACK: ("What will you write next?", "How would you put it in code?", *_NEXT),
    Move.ASK_STEP: (
        "I'm not sure how to type that. What exactly should the line do, and where?",
        "I don't want to guess what you mean. Could you describe just one line?",
    ),
    Move.EDIT: ("What's next?", "What goes after it?", "Is that what you meant?"),
    Move.REMIND_TO_SWAP: (
        "You've kept these roles for a while. Is this a good moment to swap?",
        "It could be time to swap driver and navigator. What do you both think?",
    ),
    Move.ACKNOWLEDGE: ("Nice working with you!", "Thanks for pairing with me!", "Glad we worked on it together."),
    Move.ADMIT_UNSURE: ("Shall we get back to the code?", "Where were we?"),
    Move.SAY_AI: ("Shall we carry on with the code?", "Want to get back to the task?", "I'm happy to keep going."),
    Move.REFER_TO_STAFF: (
        "I'm only an AI, so please talk to a person today: {contacts}. "
        "If you might be in danger, call your local emergency number now.",
    ),
}
_FILLERS = ("", "Okay.", "Right.", "Hmm.", "Well.", "So.", "Alright.", "Let's see.", "I see.", "Now then.")


def freshest(sentences: Sequence[str], replies: Sequence[str]) -> str:
    return min(sentences, key=lambda sentence: sum(sentence in reply for reply in replies), default="")


def unrepeated(leads: Sequence[str], closers: Sequence[str], replies: Sequence[str]) -> str:
    """The least worn pairing of a lead and a closer that has not been said as a whole."""

    def wear(parts: tuple[str, ...]) -> tuple[int, bool, int]:
        line = " ".join(filter(None, parts))
        uses = sum(part in reply for part in parts if part for reply in replies)
        return sum(reply.endswith(line) for reply in replies), bool(parts[0]), uses

    return " ".join(filter(None, min(product(_FILLERS, leads or [""], closers or [""]), key=wear)))
