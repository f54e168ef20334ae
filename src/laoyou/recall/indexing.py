"""The background job that reads new entries, and those that an earlier model or recipe read."""

import time
from datetime import datetime

from laoyou.models.text import TextModel
from laoyou.recall import reading
from laoyou.store import entries, jobs, users
from laoyou.store.database import Database

BATCH = 200
SECONDS = 1.0
"""After this long the job goes to the back of the queue, so one person's import holds up nobody else."""


def read_some(db: Database, user: int, model: TextModel | None, now: datetime) -> int:
    """Says how many."""
    good_enough = [reading.WITH_MEANING] if model else reading.RECIPES
    with db.read() as tx:
        waiting = entries.unread(tx, user, good_enough, BATCH if model else 10 * BATCH)
        forgettings = users.forgettings(tx, user)
    readings, deadline = {}, time.monotonic() + SECONDS
    for entry in waiting:
        readings[entry.pk] = reading.read(entry, model)
        if time.monotonic() > deadline:
            break
    with db.write() as tx:
        if users.forgettings(tx, user) == forgettings:  # or a text may have changed meanwhile
            entries.save(tx, user, reading.WITH_MEANING if model else reading.WORDS_ONLY, readings)
        if entries.unread(tx, user, good_enough, 1):
            jobs.ask_to_index(tx, user, now)
    return len(readings)


def resume(db: Database, now: datetime) -> None:
    """Once the text model is there: queue all that was read without it."""
    with db.write() as tx:
        for user in entries.owners_of_unread(tx, reading.WITH_MEANING):
            jobs.ask_to_index(tx, user, now)
