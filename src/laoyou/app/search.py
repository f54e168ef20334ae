"""A caller's search as the ranker takes it: checked, with its picture seen and its filters looked up."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import get_args

from laoyou.app.rooms import Rooms
from laoyou.domain.errors import Invalid
from laoyou.domain.limits import RESULTS, check_count, check_label, check_text
from laoyou.domain.media import Voice
from laoyou.domain.memories import Kind, Result
from laoyou.language.script import essence, fold
from laoyou.models.voices import SAME_VOICE, likeness
from laoyou.recall.search import Query
from laoyou.store import moments

MOST_TAGS = 50


@dataclass(frozen=True, slots=True, kw_only=True)
class Wanted:
    """What a search takes besides its words. A result meets every filter that is given."""

    avatar_id: str | None = None
    kinds: Collection[Kind] | None = None
    zone: tzinfo | None = None
    image: bytes | None = None
    since: datetime | None = None
    until: datetime | None = None
    media_id: str | None = None
    tags: Collection[str] | None = None
    """Any of them, in either language, or a picture's type."""
    speaker: str | None = None
    """A name, or with `media_id` a number."""
    voice: bytes | None = None
    """A short recording of the speaker."""


def search(rooms: Rooms, user_id: str, words: str, top_k: int, wanted: Wanted) -> list[Result]:
    is_narrowed = any(
        [wanted.image, wanted.since, wanted.until, wanted.media_id, wanted.tags, wanted.speaker, wanted.voice]
    )
    check_text("query", words, blank=is_narrowed)
    check_count("top_k", top_k, RESULTS)
    if not set(wanted.kinds or ()) <= set(get_args(Kind)):
        raise Invalid(f"kinds must be a list from {', '.join(get_args(Kind))}.")
    user = rooms.find(user_id, wanted.avatar_id)
    if user is None:
        return []
    since, until = (
        at if at is None or at.tzinfo else at.replace(tzinfo=wanted.zone or rooms.clock().tzinfo)
        for at in (wanted.since, wanted.until)
    )
    query = Query(
        words,
        top_k,
        wanted.avatar_id,
        wanted.kinds,
        wanted.zone,
        picture=rooms.annexes["desk"].call("see", wanted.image) if wanted.image else None,
        since=since,
        until=until,
        among=_among(rooms, user.pk, wanted),
    )
    return rooms.recall.search(user.pk, query, rooms.clock()).results


def _among(rooms: Rooms, user: int, wanted: Wanted) -> list[int] | None:
    by_speaker = wanted.speaker is not None or wanted.voice is not None
    if not (by_speaker or wanted.tags or wanted.media_id is not None):
        return None
    if len(wanted.tags or ()) > MOST_TAGS:
        raise Invalid(f"tags has more than {MOST_TAGS} items. Send fewer.")
    tags = [fold(check_label("tags", tag)).strip() for tag in wanted.tags or ()]
    name = None if wanted.speaker is None else essence(check_label("speaker", wanted.speaker))
    vector = None if wanted.voice is None else rooms.voice_in(wanted.voice)

    def is_meant(voice: Voice) -> bool:
        is_named = name is None or name == essence(voice.name or "") != "" or name == str(voice.number)
        return is_named and (vector is None or likeness(vector, voice.vector) >= SAME_VOICE)

    with rooms.db.read() as tx:
        if wanted.media_id is not None:
            check_label("media_id", wanted.media_id)
        heard = rooms.voiceprints.heard(tx, user) if by_speaker else []
        speakers = [(voice.media, voice.number) for voice in heard if is_meant(voice)] if by_speaker else None
        return moments.entries_with(tx, user, wanted.media_id, tags, speakers)
