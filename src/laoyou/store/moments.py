"""What was made of each file. A moment that may be recalled has an entry."""

from collections.abc import Collection, Sequence
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import (
    ColumnElement,
    Select,
    Text,
    cast,
    delete,
    exists,
    false,
    func,
    insert,
    or_,
    select,
    tuple_,
    update,
)

from laoyou.domain.media import Media, Moment, Track
from laoyou.domain.messages import Message
from laoyou.store import entries, schema
from laoyou.store.database import Tx
from laoyou.store.schema import media, moments

_MOMENT = TypeAdapter(Moment)
_COLUMNS = {"track", "speaker", "is_described", "struck", "label", "text"}
_ADD = insert(moments).returning(moments.c.pk, sort_by_parameter_order=True)


def _row(file: Media, moment: Moment, picture_model: str | None) -> dict[str, Any]:
    names = [moment.type, *(name for tag in moment.tags for name in (tag.en, tag.zh))] if moment.type else []
    return {
        **{name: getattr(moment, name) for name in _COLUMNS},
        "media": file.pk,
        "tags": "".join(f"\n{name.casefold()}\n" for name in names if name),
        "details": _MOMENT.dump_python(
            moment, mode="json", exclude={*_COLUMNS, "picture", "media", "pk"}, exclude_defaults=True
        ),
        "picture": moment.picture or None,
        "picture_model": picture_model if moment.picture else None,
    }


def _all(tx: Tx, *conditions: ColumnElement[bool]) -> list[Moment]:
    rows = tx.execute(select(moments).where(*conditions).order_by(moments.c.pk)).mappings()
    return [
        _MOMENT.validate_python(
            {name: row[name] for name in (*_COLUMNS, "media", "pk")}
            | row["details"]
            | {"picture": row["picture"] or b""}
        )
        for row in rows
    ]


def add(tx: Tx, file: Media, new: Sequence[Moment], picture_model: str | None = None) -> None:
    """A summary that only quotes the other moments has no entry: it would crowd them out."""
    if new:
        pks = tx.scalars(_ADD, [_row(file, moment, picture_model) for moment in new]).all()
        found = [not m.struck and (m.track != "summary" or m.is_described) for m in new]
        entries.add_moments(tx, file.user, [pk for pk, is_found in zip(pks, found, strict=True) if is_found])


def rewrite(tx: Tx, file: Media, moment: Moment) -> None:
    """It gets a new row and entry, since an index only ever adds terms."""
    model = tx.scalar(select(moments.c.picture_model).where(moments.c.pk == moment.pk))
    if tx.execute(delete(moments).where(moments.c.pk == moment.pk)).rowcount:
        entries.note_removal(tx, file.user)
        add(tx, file, [moment], model)


def link(tx: Tx, file: Media, message: Message, label: str) -> bool:
    """The file was sent with this message, and is found by its words. False if that was known."""
    if _all(tx, moments.c.media == file.pk, moments.c.message == message.pk):
        return False
    said = Moment("said", label=label, struck=file.concealed)
    pk = tx.scalars(_ADD, [_row(file, said, None) | {"message": message.pk}]).one()
    entries.add_moments(tx, file.user, [pk] if message.text and not file.concealed else [], message.pk)
    return True


def link_reply(tx: Tx, file: Media, reply: Message) -> None:
    tx.execute(_ADD, [_row(file, Moment("reply"), None) | {"message": reply.pk}])


def linked(tx: Tx, file: Media, track: Track = "said") -> list[int]:
    """The messages that it was sent with, or the replies that drew on it."""
    return list(tx.scalars(select(moments.c.message).filter_by(media=file.pk, track=track)))


def links_of(tx: Tx, user: int, said: Collection[int]) -> list[int]:
    """The entries that stand for these messages among their files'."""
    return [
        entries.of_moment(user, pk)
        for pk in tx.scalars(select(moments.c.pk).where(moments.c.message.in_(said)))
    ]


def of(tx: Tx, file: Media) -> list[Moment]:
    """In the order in which they are seen and heard."""
    made = _all(tx, moments.c.media == file.pk, moments.c.message.is_(None))
    return sorted(made, key=lambda moment: (moment.start or 0, moment.track != "look"))


def by_id(tx: Tx, user: int, moment_id: str) -> tuple[str, Moment] | None:
    """With the avatar that was shown it."""
    media_id, _, number = moment_id.partition(entries.MOMENT_MARK)
    theirs = select(moments.c.pk, media.c.avatar_id).join(media).filter_by(user=user, media_id=media_id)
    row = tx.execute(theirs.where(cast(moments.c.pk, Text) == number)).first()
    return (row.avatar_id, by_pks(tx, [row.pk])[0]) if row else None


def by_pks(tx: Tx, pks: Collection[int]) -> list[Moment]:
    return _all(tx, moments.c.pk.in_(pks))


def remove(tx: Tx, file: Media) -> None:
    """All but its links to messages."""
    if tx.execute(delete(moments).where(moments.c.media == file.pk, moments.c.message.is_(None))).rowcount:
        entries.note_removal(tx, file.user)


def strike(tx: Tx, user: int, struck: Collection[Moment]) -> None:
    """With their files' summaries, which may repeat them."""
    summaries = moments.c.media.in_({moment.media for moment in struck}) & (moments.c.track == "summary")
    _strike(tx, user, moments.c.pk.in_([moment.pk for moment in struck]) | summaries)


def strike_all(tx: Tx, user: int, files: Select[int]) -> None:
    _strike(tx, user, moments.c.media.in_(files))


def _strike(tx: Tx, user: int, which: ColumnElement[bool]) -> None:
    tx.execute(update(moments).where(which).values(struck=True))
    tx.execute(delete(schema.entries).where(schema.entries.c.moment.in_(select(moments.c.pk).where(which))))
    entries.note_removal(tx, user)


def _spoken_by(speakers: Collection[tuple[int, int]]) -> ColumnElement[bool]:
    files = moments.c.media.in_({file for file, _ in speakers})
    return files & tuple_(moments.c.media, moments.c.speaker).in_(speakers)


def reread(tx: Tx, user: int, speakers: Collection[tuple[int, int]]) -> None:
    """All that these speakers said. Each is a file's pk and their number in it."""
    entries.reread(tx, user, schema.entries.c.moment.in_(select(moments.c.pk).where(_spoken_by(speakers))))


def entries_with(
    tx: Tx,
    user: int,
    media_id: str | None,
    tags: Collection[str],
    speakers: Collection[tuple[int, int]] | None,
) -> list[int]:
    """Those that meet each condition that is given. A picture's tags hold for all that is made of it."""
    chosen = select(moments.c.pk).join(media).where(media.c.user == user)
    if media_id is not None:
        chosen = chosen.where(media.c.media_id == media_id)
    if tags:
        look = moments.alias()
        is_tagged = or_(false(), *(func.instr(look.c.tags, f"\n{tag}\n") > 0 for tag in tags))
        chosen = chosen.where(
            exists().where(is_tagged, look.c.pk == moments.c.pk)
            | ((media.c.kind == "image") & exists().where(is_tagged, look.c.media == moments.c.media))
        )
    if speakers is not None:
        chosen = chosen.where(_spoken_by(speakers))
    return [entries.of_moment(user, pk) for pk in tx.scalars(chosen)]
