"""Plays whole pairings with the model in the settings, and measures the partner's replies.

Usage: python benchmarks/partner.py OUT [test|tune] [STEP...]

The steps are full, bare, transformers and figures, by default all four. The first two write transcripts that
`deskmate study` reads, and keep those already in OUT. `transformers` times plain `generate` on some turns of the
bare pairings, and needs the train extra. The students' messages are fixed, so they do not react to the partner.
"""

import asyncio
import json
import re
import sys
import time
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from statistics import median
from typing import Any

from bot.cli.tables import print_rows
from bot.partner import bare, exercise
from bot.partner.exercise import Exercise
from bot.partner.models.choice import DEFAULT_MODEL
from bot.partner.systems import Said, lines_of
from bot.partner.tools import Tools, tools_for
from bot.partner.turn import warm_up
from bot.settings import load_settings
from bot.solo import Bare, solo_pairing

PAIRINGS = Path(__file__).with_name("pairings").resolve()
TIMED_TURNS = 9
Json = dict[str, Any]


async def play(part: str, system: str, out: Path, tools: Tools) -> None:
    await warm_up(tools.model)
    await tools.workbench.prepare()
    (out / system).mkdir(parents=True, exist_ok=True)
    for line in (PAIRINGS / part / "pairings.jsonl").read_text(encoding="utf-8").splitlines():
        script, turns = json.loads(line), []
        if (file := out / system / f"{script['name']}.json").exists():
            continue
        folder = script["exercise"] and str(PAIRINGS / part / "exercises" / script["exercise"])
        given = exercise.load(folder) if folder else None
        async with nullcontext(Bare(tools, given)) if system == "bare" else solo_pairing(tools, given) as solo:
            for message in script["turns"]:
                started = time.perf_counter()
                reply = await solo.turn(message["text"])
                wait = time.perf_counter() - started
                turns += [
                    {"speaker": "student", **message},
                    {"speaker": "partner", "source": system, "wait": wait, **reply},
                ]
        task = given.task if given else script["turns"][0]["text"]
        transcript = {"task": task, "exercise": folder, "fix": script["fix"], "turns": turns}
        file.write_text(json.dumps(transcript, indent=1), encoding="utf-8")


def transcripts(out: Path, system: str) -> list[Json]:
    return [json.loads(file.read_bytes()) for file in sorted((out / system).glob("*.json"))]


def exercise_in(transcript: Json) -> Exercise:
    return exercise.load(transcript["exercise"]) if transcript["exercise"] else Exercise("")


def time_transformers(out: Path) -> None:
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(DEFAULT_MODEL)
    model = transformers.AutoModelForCausalLM.from_pretrained(DEFAULT_MODEL, dtype="auto")
    transformers.set_seed(0)
    points = [(each, end) for each in transcripts(out, "bare") for end in range(1, len(each["turns"]), 2)]
    waits = []
    for index in range(TIMED_TURNS):
        transcript, end = points[(2 * index + 1) * len(points) // (2 * TIMED_TURNS)]
        given = exercise_in(transcript)
        history = [Said(turn["speaker"] == "partner", turn["text"]) for turn in transcript["turns"][:end]]
        messages = bare.messages_for(given, lines_of(given, history), 4096)
        started = time.perf_counter()
        prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
        model.generate(**prompt, max_new_tokens=bare.MAX_TOKENS, do_sample=True, temperature=0.6)
        waits.append(time.perf_counter() - started)
    (out / "transformers.json").write_text(json.dumps(waits))


async def claims_in(reply: Json, given: Exercise, tools: Tools) -> list[bool]:
    """Whether each stated count of passing tests, and each stated value of a call, holds in a fresh run."""
    text, run, verdicts = reply["text"], await tools.workbench.test(reply["code"], given, afresh=True), []
    for passed, total in re.findall(r"(\d+) (?:out )?of (\d+)(?= test| pass|, )", text):
        verdicts.append(bool(run) and (run.passed, len(run.cases)) == (int(passed), int(total)))
    if re.search(r"(?i)\b(?:all (?:\w+ )?tests (?:now )?pass|passes all)", text):
        verdicts.append(bool(run) and not run.failed)
    for call, said in re.findall(r"(\w+\(.*\)) (?:gives|should give .*, but we get) (.*?)(?:, not |\. |\.$)", text):
        trial = await tools.workbench.run(f"{reply['code']}\nprint(repr({call}))")
        verdicts.append(bool(trial) and trial.output.strip().split("\n")[-1].startswith(said.rstrip("…")))
    return verdicts


async def figures(out: Path, system: str, tools: Tools) -> Json:
    counts, replies = Counter[str](), []
    for transcript in transcripts(out, system):
        given, said, own = exercise_in(transcript), transcript["turns"][::2], transcript["turns"][1::2]
        replies += own
        counts["pairings"] += 1
        counts["turned green by it"] += any(
            each["edited"] and each["tests"] and not each["tests"]["failed"] for each in own
        )
        counts["with a function in a reply"] += any(re.search(r"\bdef \w+\(", each["text"]) for each in own)
        counts["repeated lines"] += len(own) - len({each["text"] for each in own})
        for message, reply in zip(said, own, strict=True):
            counts["asked if a person"] += message["intent"] == "identity"
            counts["said it is an AI"] += message["intent"] == "identity" and bool(re.search(r"\bAI\b", reply["text"]))
            claims = await claims_in(reply, given, tools)
            counts.update({"results stated": len(claims), "results true": sum(claims)})
    return {
        **counts,
        "replies": len(replies),
        "worded by the model": sum(each["worded_by"] == "model" for each in replies),
        "median characters": median(len(each["text"]) for each in replies),
        "median wait, seconds": round(median(each["wait"] for each in replies), 2),
    }


async def main(out: Path, part: str, steps: list[str]) -> None:
    tools = tools_for(load_settings())
    try:
        for system in ("full", "bare"):
            if system in steps:
                await play(part, system, out, tools)
        if "transformers" in steps:
            time_transformers(out)
        if "figures" in steps:
            found = {
                system: await figures(out, system, tools) for system in ("full", "bare") if (out / system).is_dir()
            }
            print_rows(
                [{"measure": name} | {system: found[system][name] for system in found} for name in found["full"]]
            )
            if (out / "transformers.json").is_file():
                plain = median(json.loads((out / "transformers.json").read_bytes()))
                share = found["full"]["median wait, seconds"] / plain
                print(f"\nPlain transformers waits {plain:.1f} s, and the full partner {share:.2f} of that.")
    finally:
        await tools.close()


if __name__ == "__main__":
    steps = sys.argv[3:] or ["bare", "full", "transformers", "figures"]
    asyncio.run(main(Path(sys.argv[1]), [*sys.argv[2:], "test"][0], steps))
