"""A caller's search as the ranker takes it: checked, with its picture seen and its filters looked up."""

from collections.abc import Collection
from datetime import datetime, tzinfo
from typing import TypedDict, get_args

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


class Wanted(TypedDict, total=False):
    """What a search takes besides its words. A result meets every filter that is given."""

    avatar_id: str | None
    kinds: Collection[Kind] | None
    zone: tzinfo | None
    image: bytes | None
    since: datetime | None
    until: datetime | None
    media_id: str | None
    tags: Collection[str] | None
    """Any of them, in either language, or a picture's type."""
    speaker: str | None
    """A name, or with `media_id` a number."""
    voice: bytes | None
    """A short recording of the speaker."""


def search(rooms: Rooms, user_id: str, words: str, top_k: int, wanted: Wanted) -> list[Result]:
    if unknown := wanted.keys() - Wanted.__optional_keys__:  # a misspelt avatar_id would search every avatar
        raise Invalid(f"A search takes no {', '.join(sorted(unknown))}.")
    is_narrowed = any(value for name, value in wanted.items() if name not in ("avatar_id", "kinds", "zone"))
    check_text("query", words, blank=is_narrowed)
    check_count("top_k", top_k, RESULTS)
    avatar_id, kinds, zone = wanted.get("avatar_id"), wanted.get("kinds"), wanted.get("zone")
    if not set(kinds or ()) <= set(get_args(Kind)):
        raise Invalid(f"kinds must be a list from {', '.join(get_args(Kind))}.")
    user = rooms.find(user_id, avatar_id)
    if user is None:
        return []
    since, until = (
        at if at is None or at.tzinfo else at.replace(tzinfo=zone or rooms.clock().tzinfo)
        for at in (wanted.get("since"), wanted.get("until"))
    )
    picture = rooms.annexes["desk"].call("see", image) if (image := wanted.get("image")) else None
    among = _among(rooms, user.pk, wanted)
    query = Query(
        words, top_k, avatar_id, kinds, zone, picture=picture, since=since, until=until, among=among
    )
    return rooms.recall.search(user.pk, query, rooms.clock()).results


def _among(rooms: Rooms, user: int, wanted: Wanted) -> list[int] | None:
    speaker, recording, media_id = wanted.get("speaker"), wanted.get("voice"), wanted.get("media_id")
    by_speaker, tags = speaker is not None or recording is not None, wanted.get("tags") or ()
    if not (by_speaker or tags or media_id is not None):
        return None
    if len(tags) > MOST_TAGS:
        raise Invalid(f"tags has more than {MOST_TAGS} items. Send fewer.")
    tags = [fold(check_label("tags", tag)).strip() for tag in tags]
    media_id = None if media_id is None else check_label("media_id", media_id)
    name = None if speaker is None else essence(check_label("speaker", speaker))
    vector = None if recording is None else rooms.voice_in(recording)

    def is_meant(voice: Voice) -> bool:
        is_named = name is None or name == essence(voice.name or "") != "" or name == str(voice.number)
        return is_named and (vector is None or likeness(vector, voice.vector) >= SAME_VOICE)

    with rooms.db.read() as tx:
        heard = rooms.voiceprints.heard(tx, user) if by_speaker else []
        speakers = [(voice.media, voice.number) for voice in heard if is_meant(voice)] if by_speaker else None
        return moments.entries_with(tx, user, media_id, tags, speakers)
