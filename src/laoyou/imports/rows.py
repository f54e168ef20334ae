"""Records as messages and facts, whatever their columns are called."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from functools import lru_cache
from pathlib import Path
from typing import Any

from laoyou.domain.errors import Invalid, LaoyouError
from laoyou.domain.limits import IMPORTED_FACT_CHARS, check_label, check_text
from laoyou.domain.messages import YEARS, NewMessage, Role
from laoyou.domain.people import DEFAULT_AVATAR
from laoyou.imports import tables, times
from laoyou.imports.tables import Record
from laoyou.language.script import essence

# For each field, the names that it goes by, without case or punctuation. The first that a record has counts.
_NAMES = {
    "content": "content text message msg value body 内容 消息 消息内容 文本 正文",
    "fact": "memory fact 记忆",
    "question": "question query prompt 问题 提问",
    "answer": "answer response reply 回答 回复 答案",
    "role": "role from sender speaker author 角色 发送者 发送人 说话人 发言人",
    "name": "name 姓名 昵称",
    "user_id": "userid uid user customerid username 用户id 用户编号 客户id 用户 用户名 客户",
    "avatar_id": "avatarid 数字人",
    "at": "at createdat timestamp datetime time createtime sentat updatedat memorytime"
    " 时间 发送时间 创建时间",
    "day": "date 日期",
    "conversation_id": "conversationid sessionid chatid threadid 会话id 会话",
    "status": "status",
}
_FIELDS = {name: (each, rank) for each, names in _NAMES.items() for rank, name in enumerate(names.split())}
_INHERITED = ("user_id", "avatar_id", "at", "conversation_id")
_ROLE_NAMES: dict[Role, str] = {
    "user": "user human customer 用户 客户 顾客 访客",
    "assistant": "assistant ai bot gpt model agent 助手 数字人 机器人 客服",
    "system": "system developer 系统",
    "tool": "tool function 工具",
}
_ROLES = {name: role for role, names in _ROLE_NAMES.items() for name in names.split()}
_MANGLED = re.compile(r"\d(?:[.,]\d+)?E\+\d+")


@dataclass(frozen=True, slots=True)
class Hints:
    """What a file may not say itself."""

    user_id: str | None = None
    avatar_id: str | None = None
    encoding: str | None = None
    zone: tzinfo | None = None
    dates: times.Order | None = None
    assistant: str | None = None
    """The digital human's name, in a log whose speakers go by their names."""


@dataclass(slots=True)
class Reading:
    rows: dict[tuple[str, str], list[NewMessage]] = field(default_factory=dict)
    """By user and avatar. A fact has the role “given”."""
    ignored: set[str] = field(default_factory=set)
    """The columns that were not understood."""


@lru_cache(1_000)
def _field(name: str) -> tuple[str, int] | None:
    return _FIELDS.get(essence(name).replace("_", ""))


def _is_header(names: Collection[str]) -> bool:
    known = {found[0] for name in names if (found := _field(name))}
    return bool("fact" in known or {"question", "answer"} <= known or ("content" in known and len(known) > 1))


def _known(fields: dict[str, Any], ignored: set[str]) -> dict[str, Any]:
    """MemOS keeps all but the text under `metadata`."""
    more = fields.get("metadata")
    found: list[tuple[int, str, Any]] = []
    for layer, each in enumerate([fields, more] if isinstance(more, dict) else [fields]):
        for name, value in each.items():
            if (meant := _field(name)) is None:
                ignored.update([name] if name and not layer else [])
            elif value is not None and not (isinstance(value, str) and not value.strip()):
                found.append((100 * layer + meant[1], meant[0], value))
    return {name: value for _, name, value in sorted(found, key=lambda each: -each[0])}


def _text(value: Any) -> str:
    if isinstance(value, list):  # the parts of a chat API's message
        value = "\n".join(
            part if isinstance(part, str) else str(part.get("text") or "")
            for part in value
            if isinstance(part, str | dict)
        )
    if isinstance(value, dict):
        raise Invalid("its content is an object, and not text.")
    return check_text("content", str(value).strip(), blank=True)


def _label(name: str, value: Any) -> str:
    label = str(value).strip()
    if isinstance(value, dict | list) or _MANGLED.fullmatch(label):
        raise Invalid(
            f"{name} “{label[:20]}” is no id. If a spreadsheet rounded it, format that column as text."
        )
    return check_label(name, label)


def _role(speaker: str, hints: Hints) -> tuple[Role, str | None]:
    if hints.assistant and essence(speaker) == essence(hints.assistant):
        return "assistant", None
    if role := _ROLES.get(essence(speaker)):
        return role, None
    if not hints.assistant:
        raise Invalid(
            f"“{speaker[:40]}” is no role. Use user or assistant, or give --assistant with the avatar's name."
        )
    return "user", speaker


def _said(known: dict[str, Any], hints: Hints) -> Iterator[NewMessage]:
    if "fact" in known:
        if known.get("status") not in ("archived", "deleted"):  # in MemOS, these no longer hold
            yield NewMessage("given", check_text("memory", _text(known["fact"]), IMPORTED_FACT_CHARS))
    elif "role" not in known and known.keys() & {"question", "answer"}:
        parts: dict[Role, str] = {"user": "question", "assistant": "answer"}
        yield from (NewMessage(role, _text(known[name])) for role, name in parts.items() if name in known)
    elif "role" not in known and not (hints.assistant and "name" in known):
        raise Invalid("it has no role. Say who spoke: user or assistant.")
    else:
        role, name = _role(_label("role", known.get("role", known.get("name"))), hints)
        name = name or (_label("name", known["name"]) if "name" in known and role == "user" else None)
        if content := _text(known.get("content", "")):
            yield NewMessage(role, content, name=name)


def _placed(record: Record, known: dict[str, Any], hints: Hints) -> Iterator[NewMessage]:
    when = known.get("at", known.get("day"))
    if "day" in known and re.fullmatch(r"\D*\d\d?:\d\d[:\d.]*\D*", str(when)):  # a column for each
        when = f"{known['day']} {when}"
    at = None if when is None else times.parse(when, hints.zone, hints.dates)
    if at and at.year not in YEARS:
        raise Invalid(f"its time is outside the years {YEARS[0]} to {YEARS[-1]}.")
    if not any(_field(name) in _TEXTS for name in record.fields) and "tool_calls" not in record.fields:
        raise Invalid("it has no content. Put the text in a field of that name.")
    conversation_id = (
        _label("conversation_id", known["conversation_id"]) if "conversation_id" in known else None
    )
    return (replace(message, at=at, conversation_id=conversation_id) for message in _said(known, hints))


_TEXTS = {found for found in _FIELDS.values() if found[0] in ("content", "fact", "question", "answer")}


def read(path: Path, hints: Hints) -> Reading:
    """All of it, or an error that names the first bad row."""
    reading, seen, people, avatars = Reading(), Counter[str](), set[str](), set[str]()
    for record in tables.records(path, hints.encoding, _is_header):
        try:
            known = _known(record.fields, reading.ignored)
            for outer in record.outer:
                theirs = _known(
                    {name: value for name, value in outer.items() if name not in tables.LISTS}, set()
                )
                known = {name: theirs[name] for name in _INHERITED if name in theirs} | known
            user_id = _one("user", known.get("user_id"), hints.user_id, people)
            avatar_id = _one("avatar", known.get("avatar_id"), hints.avatar_id, avatars) or DEFAULT_AVATAR
            if user_id is None:
                raise Invalid("it names no user_id. Give --user if the file is all one person's.")
            rows = reading.rows.setdefault((user_id, avatar_id), [])
            rows += (
                replace(each, id=_id(each, user_id, avatar_id, seen))
                for each in _placed(record, known, hints)
            )
        except LaoyouError as error:
            raise type(error)(f"{record.place.capitalize()}: {error} Nothing was imported.") from None
    if not any(reading.rows.values()):
        raise Invalid(f"{path.name} holds no message or memory.")
    return reading


def _one(what: str, named: Any, given: str | None, all_named: set[str]) -> str | None:
    """The option renames the file's one person. Several must never become one."""
    label = None if named is None else _label(f"{what}_id", named)
    all_named.update(filter(None, [label]))
    if given and len(all_named) > 1:
        raise Invalid(f"the file names more than one {what}. Leave --{what} out, and each keeps their own.")
    return given or label


def _id(message: NewMessage, user_id: str, avatar_id: str, seen: Counter[str]) -> str:
    """The same in any file that has this message. Logs number their rows afresh, so their ids are no use."""
    at = message.at and message.at.timestamp()
    parts = [user_id, avatar_id, message.role, message.content, at, message.conversation_id]
    digest = hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]
    seen[digest] += 1
    return f"import-{digest}-{seen[digest]}"
