"""Newest-first pages, by a cursor that costs the same at any depth and survives new writes."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from sqlalchemy import Row, Select, Table, literal, tuple_

from laoyou.domain.errors import Invalid
from laoyou.domain.messages import Page
from laoyou.store.database import Tx
from laoyou.store.schema import EPOCH, MICROSECOND

T = TypeVar("T")


def newest_first(
    tx: Tx,
    query: Select[Any],
    table: Table,
    limit: int,
    cursor: str | None,
    build: Callable[[Sequence[Row[Any]]], list[T]],
) -> Page[T]:
    if cursor:
        parts = re.fullmatch(r"(-?[0-9]{1,18})_([0-9]{1,18})", cursor)
        if not parts:
            raise Invalid("cursor is not one of ours. Pass the next_cursor of the page before.")
        query = query.where(
            tuple_(table.c.at, table.c.pk) < tuple_(*(literal(int(n)) for n in parts.groups()))
        )
    rows = tx.execute(query.order_by(table.c.at.desc(), table.c.pk.desc()).limit(limit + 1)).all()
    if len(rows) <= limit:
        return Page(build(rows), None)
    last = rows[limit - 1]
    return Page(build(rows[:limit]), f"{(last.at - EPOCH) // MICROSECOND}_{last.pk}")
