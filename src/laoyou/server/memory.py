from datetime import datetime
from typing import Self

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from laoyou.domain.memories import Backlog, Kind, Memory, Origin, Status
from laoyou.domain.people import DEFAULT_AVATAR
from laoyou.server.common import Body, BondBody, LocalTime, Service, Who, caller, service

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

    @classmethod
    def of(cls, memory: Memory) -> Self:
        sources = [source.message_id for source in memory.sources]
        return cls(**{name: getattr(memory, name) for name in cls.model_fields} | {"sources": sources})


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
    memory, asked = (await service(request)).memory, request.query_params
    bond = (await caller(request)).subject(asked.get("user_id")), asked.get("avatar_id", DEFAULT_AVATAR)
    prompt = memory.cached_context(*bond)
    if prompt is None:
        prompt = await run_in_threadpool(memory.context, *bond)
    return JSONResponse({"prompt": prompt})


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
) -> Listed:
    page = laoyou.memory.list(who.subject(user_id), avatar_id, kind, limit, cursor)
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
