"""Evidence recall@10: the share of a question's evidence among the first ten results.

    python -m benchmarks.recall FOLDER [--mem0] [--fit]

FOLDER holds `<set>/<person>.json`, each with `messages` as `append` takes them, and `questions` with a
`query` and the ids of its `evidence`.
"""

import argparse
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.common import cases, load, settle
from laoyou import Laoyou


def report(name, search, people):
    recalls = defaultdict(list)
    for group, person, case in people:
        for question in case["questions"]:
            evidence = set(question["evidence"])
            recalls[group].append(
                len(evidence.intersection(search(person, question["query"]))) / len(evidence)
            )
    print(
        f"{name:8}", *(f"{group} {100 * statistics.mean(values):.1f} " for group, values in recalls.items())
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mem0", action="store_true", help="measure mem0 too, with the same text model")
    parser.add_argument(
        "--fit", action="store_true", help="fit the ranker's weights, and cross-validate them"
    )
    parser.add_argument("--data", help="a store to keep between runs")
    options = parser.parse_args()
    people = list(cases(options.folder))
    with tempfile.TemporaryDirectory() as scratch, Laoyou(options.data or scratch) as laoyou:
        laoyou.warm_up()
        for _, person, case in people:
            load(laoyou, person, case["messages"])
            settle(laoyou, person)
        report(
            "laoyou", lambda *asked: [r.id for r in laoyou.memory.search(*asked, kinds=["message"])], people
        )
        if options.fit:
            from benchmarks.fitting import fit

            fit(laoyou, people)
        if options.mem0:
            from benchmarks.peer import Mem0

            peer = Mem0(Path(scratch) / "mem0", laoyou._rooms.text_model.get())
            for _, person, case in people:
                peer.load(person, case["messages"])
            report("mem0", peer.search, people)


if __name__ == "__main__":
    main()
