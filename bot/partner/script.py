"""The partner's scripted lines: for what must be said exactly, and for when a model's reply will not do."""

from bot.partner.moves import Move, Situation

INTRODUCTION = "Hi, I'm Deskmate, an AI. Think of me as a fellow student: you drive, and I'll think along."
STILL_LOADING = "I'm still being set up, which can take a few minutes the first time. Please write again soon."
MODEL_DOWN = "I can't reach my language model just now. I have kept your code, so please write again in a bit."

_LINES = {
    Move.PLAN: (
        "Shall we work one tiny example by hand first? What should go in, and what should come out?",
        "How would you split this into two or three steps?",
    ),
    Move.ASK_IDEA: (
        "What do you have in mind so far?",
        "What would you like to try next?",
        "What's your idea for the next step?",
        "Which part shall we look at now?",
    ),
    Move.REACT: (
        "How would that play out on a small example?",
        "Want to sketch that in code, so we can both look at it?",
        "What could go wrong with that approach, do you think?",
    ),
    Move.SUGGEST_EDGE_CASE: (
        "I've got the new code. What do you expect it to do with the smallest possible input?",
        "I've got that version. Which input do you think is most likely to trip it up?",
        "Shall we trace this version by hand on one example?",
    ),
    Move.POINT_AT_ERROR: (
        "Python can't parse our code at {problem}. Can you see what it's missing?",
        "The parser still stops at {problem}. What do you make of that line?",
    ),
    Move.EXPLAIN: (
        "I'm not sure I can explain that well. Shall we try a tiny example and see what it does?",
        "I don't want to guess at that one. What does the documentation say?",
    ),
    Move.HINT: (
        "Let's shrink it. What is the smallest input where we don't know what happens?",
        "What if we print the values at each step and see where they surprise us?",
        "How would you do this one on paper?",
    ),
    Move.DECLINE_TAKEOVER: (
        "I won't write it for you, but I'll think it through with you. What's the first step, in plain words?",
        "The typing stays with you. Which bit feels hardest? We can start there.",
        "I'd still rather we got there together. How about one line from you, even a wrong one?",
    ),
    Move.ASK_TO_RUN: (
        "I can read our code, but I can't run it. Could you run it and paste what you get?",
        "I can't run anything from here, so I don't know. What do you see when you run it?",
    ),
    Move.ACKNOWLEDGE: (
        "Nice working with you! Is there another case we should try before we stop?",
        "Glad we're getting somewhere. Anything you'd like to tidy up?",
    ),
    Move.SAY_AI: (
        "I'm an AI, not a person, so there's no campus life for me. I'm happy to keep pairing here, though.",
        "I'm an AI: a program that acts as a study partner. Shall we get back to the code?",
    ),
    Move.REFER_TO_STAFF: (
        "That sounds really hard, and it matters more than this code. I'm only an AI, so please talk to a "
        "person today: your TA, your instructor or your school's counselling service. "
        "If you might be in danger, call your local emergency number now.",
    ),
}


def scripted(move: Move, situation: Situation) -> str:
    """The line for this move that has been used least in the pairing."""
    lines = [line.format(problem=situation.syntax_problem) for line in _LINES[move]]
    return min(lines, key=lambda line: sum(line in reply for reply in situation.earlier_replies))
