"""Moving all that is kept of one person to another."""

from datetime import datetime
from typing import get_args

from sqlalchemy import exists, select, update

from laoyou.domain.media import Work
from laoyou.domain.memories import Tokens
from laoyou.domain.people import Bond
from laoyou.store import entries, jobs, progress, users
from laoyou.store.database import Tx
from laoyou.store.schema import chat_logs, consents, media, refreshes, user_memories


def move(tx: Tx, source: int, target: int, now: datetime) -> None:
    """All but what is sealed to its owner. A message whose id the target has used gains a suffix."""
    theirs = chat_logs.alias()
    clashes = exists().where(theirs.c.user == target, theirs.c.message_id == chat_logs.c.message_id)
    renamed = chat_logs.c.message_id + f":merged-{source}"
    tx.execute(update(chat_logs).where(chat_logs.c.user == source, clashes).values(message_id=renamed))
    for avatar_id in tx.scalars(
        select(chat_logs.c.avatar_id).where(chat_logs.c.user == source).distinct()
    ).all():
        jobs.ask_now(tx, Bond(target, avatar_id), "leave", now)
    for row in tx.execute(select(refreshes).where(refreshes.c.user == source)).all():
        progress.record(tx, Bond(target, row.avatar_id), Tokens(row.prompt_tokens, row.completion_tokens))
    for table in (chat_logs, user_memories, consents, media):
        tx.execute(update(table).where(table.c.user == source).values(user=target))
    for kind in get_args(Work):
        jobs.ask_now(tx, Bond(target, ""), kind, now)
    jobs.ask_now(tx, Bond(target, ""), "complete", now)
    entries.move(tx, source, target)
    jobs.ask_to_index(tx, target, now)
    users.saw(tx, target, now)
    users.note_forgetting(tx, target)  # their index and their block are built afresh
