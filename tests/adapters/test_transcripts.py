import pytest

from adapters.files.talk import ORIGIN
from adapters.platform import AdapterError
from classifier.sentences import split
from tests.support.exports import Read, write, zoom

ZOOM = zoom((1, 3, "Zoë Lee: Is a < b and c > d?"), (4, 6, "Bo: I think it is"), (6.2, 7, "Bo: true.")).decode()
CLEAN = [("Zoë Lee", "Is a < b and c > d?"), ("Bo", "I think it is true.")]
TEAMS = """WEBVTT

NOTE duration:"00:00:07"

0f6f1f0e-5a39-4a7e-9d0a-3c1b1f6f7a11/13-0
00:00:04.000 --> 00:00:06.000
<v Bo>I think
it is</v>

0f6f1f0e-5a39-4a7e-9d0a-3c1b1f6f7a11/9-0
00:00:01.000 --> 00:00:03.000 align:start
<v Zo&#235; Lee>Is a &lt; b and <i>c</i> &gt; d?</v>

00:06.200 --> 00:07.000
<v.loud Bo>true.
"""
OLD_TEAMS = """WEBVTT

0:0:1.0 --> 0:0:3.0
<v Zoë Lee>Is a < b and c > d?</v>
0:0:4.0 --> 0:0:6.0
<v Bo>I think it is</v>
0:0:6.90 --> 0:0:7.0
<v Bo>true.</v>
"""
SAVED_AS = {
    "Zoom": ZOOM,
    "Teams": TEAMS,
    "older Teams": OLD_TEAMS,
    "Windows": ZOOM.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": ZOOM.encode("utf-16"),
    "a Western code page": ZOOM.encode("cp1252"),
    "no empty lines": ZOOM.replace("\n\n", "\n"),
    "double spacing": ZOOM.replace("\n", "\n\n"),
    "no header": ZOOM.removeprefix("WEBVTT"),
}


def cut(tmp_path, *cues):
    return Read(write(tmp_path / "pair.vtt", zoom(*cues))).talk["pair"]


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_a_transcript_reads_the_same_from_either_program_however_it_was_saved(tmp_path, content):
    found = Read(write(tmp_path / "pair.transcript.VTT", content))
    assert (found.talk, found.skipped, found.warnings) == ({"pair": CLEAN}, {}, "")
    assert [(at - ORIGIN).total_seconds() for at in found.times] == [0, 3]
    assert not found.channels["pair"].timed


@pytest.mark.parametrize(("pause", "utterances"), [(0.499, ["so if we", "loop"]), (0.5, ["so if we"])])
def test_a_fragment_ends_at_a_pause_of_500_ms(tmp_path, pause, utterances):
    found = cut(tmp_path, (0, 1, "Ana: so if we"), (1 + pause, 3, "Ana: loop"))
    assert found[0] == ("Ana", " ".join(utterances))


def test_a_sentence_is_an_utterance_whatever_cues_and_interruptions_it_spans(tmp_path):
    found = cut(
        tmp_path, (0, 4, "Ana: Okay. Dr. Ek said... use"), (3.9, 4.1, "Bo: Mm."), (4.2, 6, "Ana: main.py! Why?")
    )
    assert found == [("Ana", "Okay."), ("Ana", "Dr. Ek said, use main.py!"), ("Bo", "Mm."), ("Ana", "Why?")]
    assert [len(split(text)) for _, text in found] == [1] * 4


def test_punctuation_alone_is_no_utterance(tmp_path):
    assert cut(tmp_path, (0, 2, "Ana: Well. . . fine."), (3, 4, "Bo: ...")) == [("Ana", "Well."), ("Ana", "fine.")]


def test_two_voices_in_one_cue_are_two_speakers(tmp_path):
    assert cut(tmp_path, (0, 2, "<v Ana>Ready?</v>\n<v Bo>Note: yes.</v>")) == [("Ana", "Ready?"), ("Bo", "Note: yes.")]


def test_nameless_cues_and_stray_lines_are_counted_and_invent_no_speaker(tmp_path):
    cues = [(0, 1, "Ana: We could"), (1, 2, "try it."), (5, 6, "So here is the plan: sort it."), (7, 8, "Bo: Yes.")]
    found = Read(write(tmp_path / "pair.vtt", zoom(*cues).replace(b"\n\n4\n", b"\n\n[recording paused]\n\n4\n")))
    assert found.talk == {"pair": [("Ana", "We could try it."), ("Bo", "Yes.")]}
    assert found.skipped == {"no_author": 1, "malformed": 1}
    assert "line 15 is in no cue" in found.warnings


@pytest.mark.parametrize(("content", "cause"), [(zoom((0, 1, "Hello.")), "no speakers"), ("WEBVTT\n", "no timed cues")])
def test_a_file_with_nobody_speaking_is_refused(tmp_path, content, cause):
    with pytest.raises(AdapterError, match=cause):
        Read(write(tmp_path / "pair.vtt", content))
