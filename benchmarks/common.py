"""What the benchmarks share."""

import json
import statistics
import time
from datetime import datetime
from itertools import islice

from laoyou import NewMessage


def cases(folder):
    """Each set's name, with one person's messages and questions: `<folder>/<set>/<person>.json`."""
    for file in sorted(folder.glob("*/*.json")):
        yield file.parent.name, f"{file.parent.name}-{file.stem}", json.loads(file.read_text("utf-8"))


def load(laoyou, person, messages):
    new = (NewMessage(**message | {"at": datetime.fromisoformat(message["at"])}) for message in messages)
    while batch := list(islice(new, 1000)):
        laoyou.history.append(person, batch)


def settle(laoyou, person):
    while laoyou.memory.status(person).pending_jobs:
        time.sleep(0.2)


def timed(work, inputs):
    """The median wall time and the mean CPU time of one call, in milliseconds."""
    walls, cpu = [], time.process_time()
    for each in inputs:
        start = time.perf_counter()
        work(each)
        walls.append(time.perf_counter() - start)
    return 1000 * statistics.median(walls), 1000 * (time.process_time() - cpu) / len(walls)
