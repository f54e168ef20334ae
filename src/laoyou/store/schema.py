"""The tables as they are today. Every change here needs a new file in `migrations/versions`."""

from datetime import UTC, datetime, timedelta, timezone
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    and_,
    text,
)

REVISION = "0001"
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)


class Instant(TypeDecorator[datetime]):
    """A moment as microseconds since 1970, which sorts rightly whatever the speaker's time zone."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else (value - EPOCH) // MICROSECOND

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else EPOCH + value * MICROSECOND


def offset_of(at: datetime) -> int:
    return int((at.utcoffset() or timedelta()).total_seconds())


def localise(at: datetime, offset: int) -> datetime:
    return at.astimezone(timezone(timedelta(seconds=offset)))


def owned(table: Table, user: int, **narrower: str | None) -> ColumnElement[bool]:
    """One person's rows, narrowed by each column whose value is not None."""
    given = (table.c[name] == value for name, value in narrower.items() if value is not None)
    return and_(table.c.user == user, *given)


def _owner(*, primary_key: bool = False) -> Column[int]:
    """Everything that is kept about a person goes when their row in `users` goes."""
    return Column("user", ForeignKey("users.pk", ondelete="CASCADE"), nullable=False, primary_key=primary_key)


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


metadata = MetaData()

settings = Table("settings", metadata, Column("name", Text, primary_key=True), _required("value", Text))

changes = Table(
    "changes",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("serial", BigInteger, nullable=False, index=True),
)

users = Table(
    "users",
    metadata,
    Column("pk", Integer, primary_key=True),
    Column("user_id", Text, nullable=False, unique=True),
    Column("name", Text),
    _required("created_at", Instant),
    Column("at", Instant, nullable=False, index=True),  # when they last logged in or spoke, to the hour
    Column("forgettings", Integer, nullable=False, server_default="0"),
    Column("revision", BigInteger, nullable=False, server_default="0"),  # counts changes to their entries
    Column("removed_in", BigInteger, nullable=False, server_default="0"),  # the last revision to remove one
    sqlite_autoincrement=True,
)

consents = Table(
    "consents",
    metadata,
    Column("pk", Integer, primary_key=True),
    _owner(),
    _required("subject", Text),
    _required("wording", Text),
    _required("given_at", Instant),
    Column("withdrawn_at", Instant),
    Index("ix_consents_user", "user"),
)

user_faces = Table(
    "user_faces",
    metadata,
    Column("pk", Integer, primary_key=True),
    _owner(),
    _required("model", Text),
    _required("template", LargeBinary),
    _required("learned", Boolean),  # from a later login, and not from registering
    _required("created_at", Instant),
    Index("ix_user_faces_user", "user"),
    Index("ix_user_faces_model", "model"),
    sqlite_autoincrement=True,
)

pins = Table(
    "pins",
    metadata,
    _owner(primary_key=True),
    Column("name", Text, nullable=False, unique=True),  # the person's, as it is compared
    _required("sealed", LargeBinary),
)

devices = Table(
    "devices",
    metadata,
    Column("pk", Integer, primary_key=True),
    Column("device_id", Text, nullable=False, unique=True),
    Column("digest", Text, nullable=False, unique=True),
    _required("name", Text),
    _required("avatar_id", Text),
    _required("liveness", Text),
    _required("wait_for_tap", Boolean),
    Column("owner_id", Text),
)

tokens = Table(
    "tokens",
    metadata,
    Column("digest", Text, primary_key=True),
    _owner(),
    _required("limited", Boolean),
    _required("expires_at", Instant),
    Index("ix_tokens_user", "user"),
    Index("ix_tokens_expiry", "expires_at"),
)

chat_logs = Table(
    "chat_logs",
    metadata,
    Column("pk", Integer, primary_key=True),
    _owner(),
    _required("avatar_id", Text),
    _required("message_id", Text),
    _required("conversation_id", Text),
    _required("role", Text),
    Column("name", Text),
    _required("at", Instant),
    _required("utc_offset", Integer),
    _required("stage", Integer),
    _required("held", Boolean),
    _required("failures", Integer),
    Column("replaced", Boolean, nullable=False, server_default="0"),  # by a client's retry
    Column("kept", Text),  # what is left of the content after a clear or a "forget"; null: all of it
    _required("content", Text),
    UniqueConstraint("user", "message_id"),
    Index("ix_chat_logs_user", "user", "at"),
    Index("ix_chat_logs_bond", "user", "avatar_id", "at"),
    Index("ix_chat_logs_conversation", "user", "conversation_id", "at"),
    Index("ix_chat_logs_stage", "user", "avatar_id", "stage", "held", "role"),
    Index("ix_chat_logs_held", "held", "role", sqlite_where=text("held = 1")),
    sqlite_autoincrement=True,
)

user_memories = Table(
    "user_memories",
    metadata,
    Column("pk", Integer, primary_key=True),
    _owner(),
    _required("avatar_id", Text),
    Column("memory_id", Text, nullable=False, unique=True),
    _required("kind", Text),
    _required("origin", Text),
    _required("at", Instant),
    _required("utc_offset", Integer),
    _required("importance", Float),
    _required("open", Boolean),
    Column("conversation_id", Text),
    _required("pinned", Boolean),
    Column("due_at", Instant),
    _required("asked", Boolean),
    Column("until", Instant),
    Column("ending", Text),
    Column("replaced_by", ForeignKey("user_memories.pk", ondelete="SET NULL"), index=True),
    Column("topic", Text),  # what a person has only one of, such as a home: a later fact supersedes it
    _required("digest", BigInteger),  # the same for texts that differ only in punctuation or script
    _required("text", Text),
    Index("ix_user_memories_digest", "user", "digest"),
    Index("ix_user_memories_topic", "user", "topic"),
    Index("ix_user_memories_user", "user", "at"),
    Index("ix_user_memories_bond", "user", "avatar_id", "kind", "at"),
    sqlite_autoincrement=True,
)

memory_sources = Table(
    "memory_sources",
    metadata,
    Column("memory", ForeignKey("user_memories.pk", ondelete="CASCADE"), primary_key=True),
    Column("message", ForeignKey("chat_logs.pk", ondelete="CASCADE"), primary_key=True, index=True),
    _required("quote", Text),
)

media = Table(
    "media",
    metadata,
    Column("pk", Integer, primary_key=True),
    _owner(),
    _required("avatar_id", Text),
    Column("media_id", Text, nullable=False, unique=True),
    _required("kind", Text),
    _required("mime", Text),
    _required("name", Text),
    _required("size", BigInteger),
    _required("sha256", Text),
    Column("blob", Text, nullable=False, index=True),
    _required("at", Instant),
    _required("utc_offset", Integer),
    Column("duration", Float),
    Column("speakers", Integer),
    Column("encoding", Text),
    _required("status", Text),
    _required("progress", Float),
    Column("error", Text),
    Column("skipped", JSON(none_as_null=True)),
    Column("waits_for", Text),
    _required("concealed", Boolean),
    Index("ix_media_content", "user", "sha256"),
    Index("ix_media_user", "user", "at"),
    Index("ix_media_waiting", "user", "waits_for"),
    sqlite_autoincrement=True,
)

# Files on disk that no row of `media` may own. One is listed before it is written, and when it is deleted.
loose_blobs = Table(
    "loose_blobs", metadata, Column("blob", Text, primary_key=True), _required("due_at", Instant)
)

moments = Table(
    "moments",
    metadata,
    Column("pk", Integer, primary_key=True),
    Column("media", ForeignKey("media.pk", ondelete="CASCADE"), nullable=False, index=True),
    Column("message", ForeignKey("chat_logs.pk", ondelete="CASCADE"), index=True),  # that has its text
    _required("track", Text),
    Column("speaker", Integer),
    _required("is_described", Boolean),
    _required("struck", Boolean),
    _required("tags", Text),  # each between line breaks, with the picture's type
    _required("label", Text),
    _required("text", Text),
    _required("details", JSON),
    Column("picture_model", Text),
    Column("picture", LargeBinary),
    sqlite_autoincrement=True,
)

voices = Table(
    "voices",
    metadata,
    Column("media", ForeignKey("media.pk", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True),
    _required("seconds", Float),
    _required("calm", JSON),
    Column("name", Text),
    _required("is_owner", Boolean),
    _required("model", Text),
    _required("sealed", LargeBinary),
)

user_voices = Table(
    "user_voices",
    metadata,
    _owner(primary_key=True),
    _required("model", Text),
    _required("sealed", LargeBinary),
)

# What search knows of each message, memory and moment. All but the uses can be made again from them.
entries = Table(
    "entries",
    metadata,
    Column("pk", Integer, primary_key=True, autoincrement=False),
    _owner(),
    Column("message", ForeignKey("chat_logs.pk", ondelete="CASCADE"), index=True),
    Column("memory", ForeignKey("user_memories.pk", ondelete="CASCADE"), index=True),
    Column("moment", ForeignKey("moments.pk", ondelete="CASCADE"), index=True),
    _required("revision", BigInteger),
    Column("outdated", Boolean, nullable=False, server_default="0"),
    Column("successor", BigInteger),  # the entry that says what holds now
    Column("uses", Integer, nullable=False, server_default="0"),
    Column("used_at", Instant),
    Column("recipe", Text, nullable=False, server_default=""),  # how the columns below were made, if yet
    Column("terms", LargeBinary),
    Column("traits", LargeBinary),
    Column("pieces", LargeBinary),
    Column("vectors", LargeBinary),
    Index("ix_entries_revision", "user", "revision"),
    Index("ix_entries_recipe", "user", "recipe"),
)

refreshes = Table(
    "refreshes",
    metadata,
    _owner(primary_key=True),
    Column("avatar_id", Text, primary_key=True),
    Column("last_updated", Instant),
    _required("prompt_tokens", BigInteger),
    _required("completion_tokens", BigInteger),
    Column("extraction_error", Text),
    Column("chat_error", Text),
)

jobs = Table(
    "jobs",
    metadata,
    Column("pk", Integer, primary_key=True),
    _owner(),
    _required("avatar_id", Text),
    _required("kind", Text),
    Column("due_at", Instant, nullable=False, index=True),
    _required("requests", Integer),
    _required("attempts", Integer),
    Column("leased_until", Instant),
    UniqueConstraint("user", "avatar_id", "kind"),
    sqlite_autoincrement=True,
)
