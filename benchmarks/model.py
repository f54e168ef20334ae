"""Scores the language model that LAOYOU_LLM_URL and LAOYOU_LLM_MODEL name, so that you can choose one.

    python -m benchmarks.model

Each dialogue is three visits, a month apart. A month later come the questions.
"""

import re
import tempfile
import time
import tomllib
from collections import defaultdict
from pathlib import Path

from laoyou import Laoyou, NewMessage
from laoyou.domain.errors import ModelFailed
from laoyou.language.script import language_of
from tests.fakes.clock import FakeClock

DIALOGUES = Path(__file__).parent / "labelled/dialogues.toml"


def matches(pattern, text):
    return bool(re.search(pattern, text, re.IGNORECASE | re.DOTALL))


def outcomes(laoyou, clock, person, dialogue):
    for visit in dialogue["visits"]:
        said = [NewMessage("assistant" if s[:3] == "AI:" else "user", s.removeprefix("AI: ")) for s in visit]
        laoyou.history.append(person, said)
        try:
            laoyou.memory.extract(person)
            yield "extractions that worked", not laoyou.memory.status(person).last_error
        except ModelFailed:
            yield "extractions that worked", False
        clock.skip(days=30)
    # Sentences that laoyou kept as they stand, in place of a bad fact, are no credit to the model.
    facts = [m.text for m in laoyou.memory.list(person, kind="fact", limit=1000).items if m.origin == "model"]
    yield from (("facts found", any(matches(wanted, f) for f in facts)) for wanted in dialogue["kept"])
    yield from (
        ("junk and stale facts left out", not any(matches(bad, f) for f in facts))
        for bad in dialogue["absent"]
    )
    for question, answer in dialogue["questions"].items():
        try:
            yield "questions answered", matches(answer, laoyou.chat.reply(person, question))
        except ModelFailed:
            yield "questions answered", False
        clock.skip(days=1)


def main():
    clock, scores, start, tokens = FakeClock(), defaultdict(list), time.perf_counter(), 0
    with tempfile.TemporaryDirectory() as data, Laoyou(data, clock=clock, background=False) as laoyou:
        if not laoyou.settings.llm_url:
            raise SystemExit("Set LAOYOU_LLM_URL and LAOYOU_LLM_MODEL to the model to be scored.")
        for number, dialogue in enumerate(tomllib.loads(DIALOGUES.read_text("utf-8"))["dialogue"]):
            for name, passed in outcomes(laoyou, clock, str(number), dialogue):
                scores[language_of(dialogue["questions"]), name].append(passed)
            spent = laoyou.memory.status(str(number)).tokens
            tokens += spent.prompt + spent.completion
    for (language, name), passed in scores.items():
        print(f"{language}  {name}: {sum(passed)} of {len(passed)}")
    print(f"{tokens:,} tokens for extraction, {time.perf_counter() - start:.0f} s in all")


if __name__ == "__main__":
    main()
