"""Which of the waiting messages a refresh reads, and in what batches."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from laoyou.domain.messages import Stage
from laoyou.store.progress import Unread

BATCH_TURNS = 10


def whole_rounds(waiting: Sequence[Unread], every: int) -> list[Unread]:
    """Leave out the turns after the last multiple of `every`, so that refreshes fall on 10, 20 and so on."""
    fresh = [
        place for place, m in enumerate(waiting) if m.is_turn and m.stage == Stage.NEW and not m.failures
    ]
    spare = len(fresh) % every
    if not spare:
        return list(waiting)
    end = fresh[-spare] if spare < len(fresh) else 0
    return [m for place, m in enumerate(waiting) if place < end or m.stage != Stage.NEW or m.failures]


def in_batches(waiting: Sequence[Unread], turns: int) -> Iterator[list[int]]:
    """Messages that have failed come last, in ever smaller batches, so a bad one holds up no other."""
    for failures, group in groupby(sorted(waiting, key=lambda m: m.failures), key=lambda m: m.failures):
        size = max(1, turns >> failures)
        batch: list[int] = []
        count = 0
        for message in group:
            counts = message.is_turn or message.is_file
            if counts and count == size:
                yield batch
                batch, count = [], 0
            batch.append(message.pk)
            count += counts
        yield batch
