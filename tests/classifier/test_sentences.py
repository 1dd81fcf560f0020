import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.questions import asks_something
from classifier.sentences import MAX_WORDS, split

TALK_ABOUT_CODE = (
    "why does it print {}",
    "you forgot to call print(foo());",
    "utils.py:10 can someone look at this?",
    "x = 5 is wrong, why did you write that?",
    "class today: we should split the work",
    'the docstring needs """ at the top',
    'my 13" laptop is dead so I took the 15" one',
)


@pytest.mark.parametrize(
    ("message", "prose"),
    [
        ("It fails. can you look? thanks", ["It fails.", "can you look?", "thanks"]),
        ("use a set, e.g. for main.py v1.2", ["use a set, e.g. for main.py v1.2"]),
        ("- first thing\r\n2. second thing", ["first thing", "second thing"]),
        ("look\n```py\nrun it\n```\nodd", ["look", "odd"]),
        ("look ```never closed\nrun it", ["look"]),
        ("delete `a. b` now", ["delete this now"]),
        ("see https://a.example/do-it?x=1. ok", ["see this.", "ok"]),
        ('she said "stop. do it yourself" to me', ["she said this to me"]),
        ("it's 'you wouldn't get it' that I don't like", ["it's this that I don't like"]),
        ("> do it yourself\nouch", ["ouch"]),
        ('from the forum:\n"""\nrun it again\n"""', ["from the forum:"]),
        ("mine\n>>> theirs\nstill theirs", ["mine"]),
        ("@Ana_Ruiz: **nice** work :tada:", ["nice work"]),
        ('help\nTraceback (most recent call last):\n  File "a.py"\n    go()\nKeyError: 1\nwhy', ["help", "why"]),
        ("def f(x):\n    return x\nx = f(2)\nprint(x)\nis this right", ["is this right"]),
        ("$ git push\nerror: failed to push\nhint: run git pull first\nhm", ["hm"]),
        (
            "if you want:\nfor now it works\nimport the data first",
            ["if you want:", "for now it works", "import the data first"],
        ),
        *((talk, [talk]) for talk in TALK_ABOUT_CODE),
        ("for i in range(0, 10):\n  print(i)\n  return total\nwhy", ["why"]),
        ('while True:\nwith open("a") as f:\nx = (1, 2)\ngit checkout main\ngithub.com/foo/bar', []),
        ('the spec says "Write a function.\nDo not use loops." so no', ["the spec says this so no"]),
        (">>> 1+1\n2\nsee? it works", ["see?", "it works"]),
        ("*so* ~~not~~ _my_ snake_case", ["so not my snake_case"]),
        ("ask Dr. Li or Prof. Wu, i.e. staff. a vs. b", ["ask Dr. Li or Prof. Wu, i.e. staff.", "a vs. b"]),
        ("fine. run `a. b` _now_. ok", ["fine.", "run this now.", "ok"]),
        ("👍 :+1: `x` https://a.example 42", []),
    ],
)
def test_only_the_writers_own_sentences_are_kept(message, prose):
    assert [sentence.prose for sentence in split(message)] == prose


def test_a_sentence_is_quoted_as_it_was_written():
    assert [sentence.text for sentence in split("ok. @Bo delete `a.py`")] == ["ok.", "@Bo delete `a.py`"]


def test_a_run_on_is_judged_whole_in_pieces():
    assert [len(each.prose.split()) for each in split("and so " * 70)] == [MAX_WORDS, MAX_WORDS, 20]


@given(st.lists(st.sampled_from([*"`\"'>.?!@:*_\n\t (", "```", "word", "é", "https://", "1."])).map("".join))
def test_sentences_are_pieces_of_the_message_in_order(message):
    rest = message
    for sentence in split(message):
        assert sentence.text.strip() == sentence.text != ""
        rest = rest[rest.index(sentence.text) + len(sentence.text) :]


WORDS = st.lists(st.sampled_from(["we", "can't", "Try", "it", "café", "now,", "v2"]), min_size=1, max_size=80)
SENTENCES = st.builds(lambda words, end: " ".join(words) + end, WORDS, st.sampled_from(".?!"))
NOT_THEIRS = st.sampled_from(["\n```\n{}\n```\n", " `{}` ", ' "{}" ', " “{}” ", "\n> {}\n", "\n$ {}\n"])


@given(st.lists(SENTENCES, max_size=4), st.sampled_from([" ", "  ", "\n", "\r\n", "\n\n- "]))
def test_every_word_of_plain_talk_is_judged_once_and_fits_the_model(sentences, between):
    found = [sentence.prose.split() for sentence in split(between.join(sentences))]
    assert [word for words in found for word in words] == " ".join(sentences).split()
    assert all(len(words) <= MAX_WORDS for words in found)


@given(SENTENCES, NOT_THEIRS, SENTENCES)
def test_words_that_a_writer_only_quotes_never_reach_the_model(before, quoting, after):
    found = split(before + quoting.format("you fool. do it, fool!") + after)
    assert found
    assert not any("fool" in sentence.prose for sentence in found)


@given(st.text())
def test_any_text_splits_the_same_with_either_line_ending(text):
    message = text.replace("\r", "")
    assert split(message.replace("\n", "\r\n")) == split(message)


@pytest.mark.parametrize(
    ("message", "asks"),
    [
        ("is the build green?", True),
        ("ok so how do i run it", True),
        ("anyone know why", True),
        ("im totally stuck", True),
        ("right?", False),
        ("do it again", False),
        ("what a mess", False),
        ("https://a.example/?", False),
        ("> why though?\nno reason", False),
    ],
)
def test_questions_are_found_with_or_without_a_question_mark(message, asks):
    assert asks_something(message) is asks
