"""Sentences that the shipped model labels with confidence, as tests/classifier/test_model.py checks."""

OTHERING = "this part is for people who actually know git"
TAKEOVER = "I'll just do the whole thing myself"
DISMISSALS = ("you wouldn't understand it anyway", "that's a stupid idea")
COMMANDS = ("delete the old scoring file", "rename that function to add_points", "move the tests into their own folder")
INCLUSIVE = "let's look at it together"
NEUTRAL = "the backend is done"
