"""The prompt tokens that extracting 100 turns takes, into an empty store and into a full one.

    python -m benchmarks.cost FOLDER [--mem0]

A scripted model on loopback counts what it is sent, by laoyou's own generous estimate, for both systems.
"""

import argparse
import json
import tempfile
from pathlib import Path

from benchmarks.common import cases, settle
from laoyou import Laoyou, NewMessage
from laoyou.language.terms import tokens_in
from tests.fakes.llm import send_json
from tests.fakes.loopback import Loopback

TURNS = 100


class Counter(Loopback):
    """Makes a fact of the start of every message that laoyou sends it, and none for mem0."""

    tokens = 0

    def handle(self, http):
        lines = json.loads(http.rfile.read(int(http.headers["Content-Length"])))["messages"]
        self.tokens += sum(tokens_in(line["content"]) for line in lines)
        said = json.loads(lines[-1]["content"])["messages"] if lines[-1]["content"][0] == "{" else []
        answer = {
            "fragments": [f"The user: {line['user'][:80]}" for line in said if "user" in line],
            "memory": [],
        }
        choice = {"message": {"role": "assistant", "content": json.dumps(answer)}, "finish_reason": "stop"}
        send_json(http, 200, {"choices": [choice]})

    def spent_on(self, work, batches):
        self.tokens = 0
        for batch in batches:
            work(batch)
        return self.tokens


def in_turns(messages, turns):
    return [messages[start : start + 2 * turns] for start in range(0, len(messages), 2 * turns)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mem0", action="store_true")
    options = parser.parse_args()
    said = [m for group, _, case in cases(options.folder) if group == "locomo" for m in case["messages"]]
    said = [{"role": message["role"], "content": message["content"]} for message in said]
    with (
        tempfile.TemporaryDirectory() as scratch,
        Counter() as llm,
        Laoyou(scratch, llm_url=f"{llm.origin}/v1", llm_model="counter") as laoyou,
    ):

        def extract(batch):
            laoyou.history.append("a", [NewMessage(**message) for message in batch])
            laoyou.memory.extract("a")

        first, between, last = said[: 2 * TURNS], said[2 * TURNS : -2 * TURNS], said[-2 * TURNS :]
        print(f"laoyou, with nothing stored: {llm.spent_on(extract, in_turns(first, 10)):,}")
        llm.spent_on(extract, in_turns(between, 100))
        settle(laoyou, "a")
        stored = laoyou.memory.status("a").fragment_count
        print(f"laoyou, with {stored:,} facts stored: {llm.spent_on(extract, in_turns(last, 10)):,}")
        for turns in (1, 10) if options.mem0 else ():
            from benchmarks.peer import Mem0

            peer = Mem0(
                Path(scratch) / str(turns), laoyou._rooms.text_model.get(), "faiss", f"{llm.origin}/v1"
            )
            spent = llm.spent_on(
                lambda batch, peer=peer: peer.memory.add(batch, user_id="a"), in_turns(first, turns)
            )
            print(f"mem0, {turns} at a time, with nothing stored: {spent:,}")


if __name__ == "__main__":
    main()
