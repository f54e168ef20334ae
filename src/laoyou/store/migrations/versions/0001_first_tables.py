"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "changes",
        sa.Column("topic", sa.Text(), nullable=False),
        sa.Column("serial", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("topic"),
    )
    op.create_index(op.f("ix_changes_serial"), "changes", ["serial"], unique=False)
    op.create_table(
        "devices",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("device_id", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("avatar_id", sa.Text(), nullable=False),
        sa.Column("liveness", sa.Text(), nullable=False),
        sa.Column("wait_for_tap", sa.Boolean(), nullable=False),
        sa.Column("owner_id", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("pk"),
        sa.UniqueConstraint("device_id"),
        sa.UniqueConstraint("digest"),
    )
    op.create_table(
        "loose_blobs",
        sa.Column("blob", sa.Text(), nullable=False),
        sa.Column("due_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("blob"),
    )
    op.create_table(
        "settings",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "users",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("forgettings", sa.Integer(), server_default="0", nullable=False),
        sa.Column("revision", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("removed_in", sa.BigInteger(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("pk"),
        sa.UniqueConstraint("user_id"),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_users_at"), "users", ["at"], unique=False)
    op.create_table(
        "chat_logs",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("user", sa.Integer(), nullable=False),
        sa.Column("avatar_id", sa.Text(), nullable=False),
        sa.Column("message_id", sa.Text(), nullable=False),
        sa.Column("conversation_id", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("utc_offset", sa.Integer(), nullable=False),
        sa.Column("stage", sa.Integer(), nullable=False),
        sa.Column("held", sa.Boolean(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("replaced", sa.Boolean(), server_default="0", nullable=False),
        sa.Column("kept", sa.Text(), nullable=True),
        sa.Column("content", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["user"], ["users.pk"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("pk"),
        sa.UniqueConstraint("user", "message_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_chat_logs_bond", "chat_logs", ["user", "avatar_id", "at"], unique=False)
    op.create_index("ix_chat_logs_conversation", "chat_logs", ["user", "conversation_id", "at"], unique=False)
    op.create_index(
        "ix_chat_logs_held", "chat_logs", ["held", "role"], unique=False, sqlite_where=sa.text("held = 1")
    )
    op.create_index(
        "ix_chat_logs_stage", "chat_logs", ["user", "avatar_id", "stage", "held", "role"], unique=False
    )
    op.create_index("ix_chat_logs_user", "chat_logs", ["user", "at"], unique=False)
    op.create_table(
        "consents",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("user", sa.Integer(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("wording", sa.Text(), nullable=False),
        sa.Column("given_at", sa.BigInteger(), nullable=False),
        sa.Column("withdrawn_at", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(["user"], ["users.pk"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("pk"),
    )
    op.create_index("ix_consents_user", "consents", ["user"], unique=False)
    op.create_table(
        "jobs",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("user", sa.Integer(), nullable=False),
        sa.Column("avatar_id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("due_at", sa.BigInteger(), nullable=False),
        sa.Column("requests", sa.Integer(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("leased_until", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(["user"], ["users.pk"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("pk"),
        sa.UniqueConstraint("user", "avatar_id", "kind"),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_jobs_due_at"), "jobs", ["due_at"], unique=False)
    op.create_table(
        "media",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("user", sa.Integer(), nullable=False),
        sa.Column("avatar_id", sa.Text(), nullable=False),
        sa.Column("media_id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("mime", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("blob", sa.Text(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("utc_offset", sa.Integer(), nullable=False),
        sa.Column("duration", sa.Float(), nullable=True),
        sa.Column("speakers", sa.Integer(), nullable=True),
        sa.Column("encoding", sa.Text(), nullable=True),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("progress", sa.Float(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("skipped", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("waits_for", sa.Text(), nullable=True),
        sa.Column("concealed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["user"], ["users.pk"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("pk"),
        sa.UniqueConstraint("media_id"),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_media_blob"), "media", ["blob"], unique=False)
    op.create_index("ix_media_content", "media", ["user", "sha256"], unique=False)
    op.create_index("ix_media_user", "media", ["user", "at"], unique=False)
    op.create_index("ix_media_waiting", "media", ["user", "waits_for"], unique=False)
    op.create_table(
        "pins",
        sa.Column("user", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["user"], ["users.pk"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user"),
        sa.UniqueConstraint("name"),
    )
    op.create_table(
        "refreshes",
        sa.Column("user", sa.Integer(), nullable=False),
        sa.Column("avatar_id", sa.Text(), nullable=False),
        sa.Column("last_updated", sa.BigInteger(), nullable=True),
        sa.Column("prompt_tokens", sa.BigInteger(), nullable=False),
        sa.Column("completion_tokens", sa.BigInteger(), nullable=False),
        sa.Column("extraction_error", sa.Text(), nullable=True),
        sa.Column("chat_error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["user"], ["users.pk"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user", "avatar_id"),
    )
    op.create_table(
        "tokens",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("user", sa.Integer(), nullable=False),
        sa.Column("limited", sa.Boolean(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["user"], ["users.pk"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_index("ix_tokens_expiry", "tokens", ["expires_at"], unique=False)
    op.create_index("ix_tokens_user", "tokens", ["user"], unique=False)
    op.create_table(
        "user_faces",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("user", sa.Integer(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("template", sa.LargeBinary(), nullable=False),
        sa.Column("learned", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["user"], ["users.pk"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("pk"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_user_faces_model", "user_faces", ["model"], unique=False)
    op.create_index("ix_user_faces_user", "user_faces", ["user"], unique=False)
    op.create_table(
        "user_memories",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("user", sa.Integer(), nullable=False),
        sa.Column("avatar_id", sa.Text(), nullable=False),
        sa.Column("memory_id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("utc_offset", sa.Integer(), nullable=False),
        sa.Column("importance", sa.Float(), nullable=False),
        sa.Column("open", sa.Boolean(), nullable=False),
        sa.Column("conversation_id", sa.Text(), nullable=True),
        sa.Column("pinned", sa.Boolean(), nullable=False),
        sa.Column("due_at", sa.BigInteger(), nullable=True),
        sa.Column("asked", sa.Boolean(), nullable=False),
        sa.Column("until", sa.BigInteger(), nullable=True),
        sa.Column("ending", sa.Text(), nullable=True),
        sa.Column("replaced_by", sa.Integer(), nullable=True),
        sa.Column("topic", sa.Text(), nullable=True),
        sa.Column("digest", sa.BigInteger(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["replaced_by"], ["user_memories.pk"], ondelete="SET NULL"),
        sa.ForeignKeyConstraint(["user"], ["users.pk"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("pk"),
        sa.UniqueConstraint("memory_id"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_user_memories_bond", "user_memories", ["user", "avatar_id", "kind", "at"], unique=False
    )
    op.create_index("ix_user_memories_digest", "user_memories", ["user", "digest"], unique=False)
    op.create_index(op.f("ix_user_memories_replaced_by"), "user_memories", ["replaced_by"], unique=False)
    op.create_index("ix_user_memories_topic", "user_memories", ["user", "topic"], unique=False)
    op.create_index("ix_user_memories_user", "user_memories", ["user", "at"], unique=False)
    op.create_table(
        "user_voices",
        sa.Column("user", sa.Integer(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["user"], ["users.pk"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user"),
    )
    op.create_table(
        "memory_sources",
        sa.Column("memory", sa.Integer(), nullable=False),
        sa.Column("message", sa.Integer(), nullable=False),
        sa.Column("quote", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["memory"], ["user_memories.pk"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["message"], ["chat_logs.pk"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("memory", "message"),
    )
    op.create_index(op.f("ix_memory_sources_message"), "memory_sources", ["message"], unique=False)
    op.create_table(
        "moments",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("media", sa.Integer(), nullable=False),
        sa.Column("message", sa.Integer(), nullable=True),
        sa.Column("track", sa.Text(), nullable=False),
        sa.Column("speaker", sa.Integer(), nullable=True),
        sa.Column("is_described", sa.Boolean(), nullable=False),
        sa.Column("struck", sa.Boolean(), nullable=False),
        sa.Column("tags", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("details", sa.JSON(), nullable=False),
        sa.Column("picture_model", sa.Text(), nullable=True),
        sa.Column("picture", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(["media"], ["media.pk"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["message"], ["chat_logs.pk"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("pk"),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_moments_media"), "moments", ["media"], unique=False)
    op.create_index(op.f("ix_moments_message"), "moments", ["message"], unique=False)
    op.create_table(
        "voices",
        sa.Column("media", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("seconds", sa.Float(), nullable=False),
        sa.Column("calm", sa.JSON(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("is_owner", sa.Boolean(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["media"], ["media.pk"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("media", "number"),
    )
    op.create_table(
        "entries",
        sa.Column("pk", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("user", sa.Integer(), nullable=False),
        sa.Column("message", sa.Integer(), nullable=True),
        sa.Column("memory", sa.Integer(), nullable=True),
        sa.Column("moment", sa.Integer(), nullable=True),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("outdated", sa.Boolean(), server_default="0", nullable=False),
        sa.Column("successor", sa.BigInteger(), nullable=True),
        sa.Column("uses", sa.Integer(), server_default="0", nullable=False),
        sa.Column("used_at", sa.BigInteger(), nullable=True),
        sa.Column("recipe", sa.Text(), server_default="", nullable=False),
        sa.Column("terms", sa.LargeBinary(), nullable=True),
        sa.Column("traits", sa.LargeBinary(), nullable=True),
        sa.Column("pieces", sa.LargeBinary(), nullable=True),
        sa.Column("vectors", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(["memory"], ["user_memories.pk"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["message"], ["chat_logs.pk"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["moment"], ["moments.pk"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["user"], ["users.pk"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("pk"),
    )
    op.create_index(op.f("ix_entries_memory"), "entries", ["memory"], unique=False)
    op.create_index(op.f("ix_entries_message"), "entries", ["message"], unique=False)
    op.create_index(op.f("ix_entries_moment"), "entries", ["moment"], unique=False)
    op.create_index("ix_entries_recipe", "entries", ["user", "recipe"], unique=False)
    op.create_index("ix_entries_revision", "entries", ["user", "revision"], unique=False)
