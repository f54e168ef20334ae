"""Three judgements that take no language model, on the model-labelled sets in `labelled/`."""

import argparse
import re
import tempfile
import tomllib
from pathlib import Path
from uuid import uuid4

from benchmarks.common import cases, load, settle
from laoyou import Laoyou, NewMessage
from laoyou.domain.clock import local_now
from laoyou.domain.messages import Message
from laoyou.memory import facts
from laoyou.memory.extraction import Proposal
from laoyou.memory.grounding import Evidence

LABELLED = Path(__file__).parent / "labelled"


def rows(name):
    lines = (LABELLED / name).read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


def said(lines):
    spoken = [
        ("assistant" if line.startswith("AI: ") else "user", line.removeprefix("AI: ")) for line in lines
    ]
    return [
        Message(n, str(n), "", "", role, None, local_now(), text, text)
        for n, (role, text) in enumerate(spoken)
    ]


def report(name, outcomes, misses):
    """Each outcome is what was wanted, what happened, and the case."""
    for wanted, verb in ((True, "rightly"), (False, "wrongly")):
        tried = [(happened, case) for want, happened, case in outcomes if want == wanted]
        print(f"{name}, {verb}: {sum(happened for happened, _ in tried)} of {len(tried)}")
        if misses:
            print(*(f"    {case}\n" for happened, case in tried if happened != wanted), sep="", end="")


def relevance(laoyou, haystacks):
    """What `context` adds for a query, when the memories are too old to be in the block."""
    people = tomllib.loads((LABELLED / "relevance.toml").read_text("utf-8"))["person"]
    for person, haystack in zip(people, haystacks, strict=True):
        name = uuid4().hex
        load(laoyou, name, haystack)
        laoyou.history.append(
            name, [NewMessage("user", text, conversation_id=text) for text in person["memories"]]
        )
        settle(laoyou, name)
        block = laoyou.memory.context(name)
        for text, queries in person["memories"].items():
            yield from ((True, text[:-1] in laoyou.memory.context(name, query=q), q) for q in queries)
        for query in re.split(r" \| |\n", person["unrelated"]):
            yield False, laoyou.memory.context(name, query=query) != block, query


def is_grounded(fact, lines, salience):
    return facts.grounded(Proposal(fact), Evidence(said(lines), None, None), salience) is not None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--among", type=Path, help="hide the memories among the messages of the recall sets")
    parser.add_argument("--misses", action="store_true", help="print each case that went wrong")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as data,
        Laoyou(data, idle_seconds=86_400, refresh_turns=200) as laoyou,
    ):
        salience = laoyou._rooms.salience
        results = {
            "sentences kept": [
                (v == "keep", bool(facts.sifted(said([s]), salience)), s) for v, s in rows("salience.tsv")
            ],
            "facts kept": [
                (v == "keep", is_grounded(f, lines, salience), f) for v, f, *lines in rows("grounding.tsv")
            ],
            "memories recalled": list(relevance(laoyou, [[], []])),
        }
        if options.among:
            messages = {group: case["messages"] for group, _, case in cases(options.among)}
            results["the same, among many"] = list(
                relevance(laoyou, [messages["lifebench"], messages["locomo"]])
            )
    for name, outcomes in results.items():
        report(name, outcomes, options.misses)


if __name__ == "__main__":
    main()
