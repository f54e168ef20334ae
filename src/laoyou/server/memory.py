from datetime import datetime
from typing import Self

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from laoyou.domain.memories import Backlog, Ending, Kind, Memory, Origin, Status
from laoyou.domain.people import DEFAULT_AVATAR
from laoyou.server.common import Body, BondBody, LocalTime, Service, Who, caller, service, talking

router = APIRouter(prefix="/api/memory", tags=["memory"])


class Context(BaseModel):
    prompt: str


class Extracted(BaseModel):
    user_id: str
    fragments: list[str]
    last_updated: datetime | None


class MemoryOut(BaseModel):
    id: str
    kind: Kind
    text: str
    sources: list[str]
    at: LocalTime
    avatar_id: str
    origin: Origin
    importance: float
    pinned: bool
    due_at: LocalTime | None
    until: LocalTime | None = Field(description="It held from `at` until then. Null while it is current.")
    ending: Ending | None

    @classmethod
    def of(cls, memory: Memory) -> Self:
        sources = [source.message_id for source in memory.sources]
        return cls(**{name: getattr(memory, name) for name in cls.model_fields} | {"sources": sources})


class Versions(MemoryOut):
    history: list[MemoryOut] = Field(description="All that it has replaced, newest first.")


class Change(Body):
    user_id: str | None = None
    text: str | None = None
    pinned: bool | None = None


class Given(BondBody):
    text: str


class Listed(BaseModel):
    memories: list[MemoryOut]
    next_cursor: str | None


class Clear(Body):
    user_id: str | None = None
    avatar_id: str | None = None
    history: bool = False


class Accept(Body):
    through: int = Field(ge=0, lt=2**63)


_CONTEXT_PARAMETERS = [
    {"name": name, "in": "query", "schema": {"type": "string"}} for name in ("user_id", "avatar_id", "query")
]


@router.get("/context", response_model=Context, openapi_extra={"parameters": _CONTEXT_PARAMETERS})
async def context(request: Request) -> JSONResponse:
    # Read by hand: resolving dependencies would take ten times as long as the cached read itself.
    laoyou, asked = await service(request), request.query_params
    memory, bond = (
        laoyou.memory,
        talking(laoyou, await caller(request), asked.get("user_id"), asked.get("avatar_id")),
    )
    query = asked.get("query")
    prompt = None if query else memory.cached_context(*bond)
    if prompt is None:
        prompt = await run_in_threadpool(memory.context, *bond, query)
    return JSONResponse({"prompt": prompt})


@router.post("/add")
def add(laoyou: Service, who: Who, body: Given) -> MemoryOut:
    """Keep a fact as it stands."""
    return MemoryOut.of(laoyou.memory.add(who.subject(body.user_id), body.text, body.avatar_id))


@router.post("/extract")
def extract(laoyou: Service, who: Who, body: BondBody) -> Extracted:
    user_id = who.subject(body.user_id)
    fragments = laoyou.memory.extract(user_id, body.avatar_id)
    last_updated = laoyou.memory.status(user_id, body.avatar_id).last_updated
    return Extracted(user_id=user_id, fragments=fragments, last_updated=last_updated)


@router.get("/status")
def status(laoyou: Service, who: Who, user_id: str | None = None, avatar_id: str = DEFAULT_AVATAR) -> Status:
    return laoyou.memory.status(who.subject(user_id), avatar_id)


@router.get("/list")
def list_memories(
    laoyou: Service,
    who: Who,
    user_id: str | None = None,
    avatar_id: str | None = None,
    kind: Kind | None = None,
    limit: int = 50,
    cursor: str | None = None,
    past: bool = False,
) -> Listed:
    page = laoyou.memory.list(who.subject(user_id), avatar_id, kind, limit, cursor, past=past)
    return Listed(memories=list(map(MemoryOut.of, page.items)), next_cursor=page.next_cursor)


@router.post("/clear", status_code=204)
def clear(laoyou: Service, who: Who, body: Clear) -> None:
    user_id = who.subject(body.user_id)
    if body.history:
        who.require_sure()
    laoyou.memory.clear(user_id, body.avatar_id, history=body.history)


@router.get("/backlog")
def backlog(laoyou: Service, who: Who) -> Backlog:
    who.require_operator()
    return laoyou.memory.backlog()


@router.post("/backlog/accept", status_code=204)
def accept_backlog(laoyou: Service, who: Who, body: Accept) -> None:
    who.require_operator()
    laoyou.memory.accept_backlog(body.through)


@router.get("/{memory_id}")
def get(laoyou: Service, who: Who, memory_id: str, user_id: str | None = None) -> Versions:
    memory, *history = map(MemoryOut.of, laoyou.memory.versions(who.subject(user_id), memory_id))
    return Versions(**dict(memory), history=history)


@router.patch("/{memory_id}")
def update(laoyou: Service, who: Who, memory_id: str, body: Change, user_id: str | None = None) -> MemoryOut:
    subject = who.subject(body.user_id or user_id)
    return MemoryOut.of(laoyou.memory.update(subject, memory_id, body.text, pinned=body.pinned))


@router.delete("/{memory_id:path}", status_code=204)
def delete(laoyou: Service, who: Who, memory_id: str, user_id: str | None = None) -> None:
    """Takes the id of any search result, a message's too."""
    laoyou.forget(who.subject(user_id), memory_id, messages=not who.limited)
