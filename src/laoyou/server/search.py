from zoneinfo import ZoneInfo

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from laoyou.domain.memories import Kind
from laoyou.domain.messages import Role
from laoyou.server.common import Body, LocalTime, Service, Who

router = APIRouter(prefix="/api/memory", tags=["memory"])


class Search(Body):
    user_id: str | None = None
    avatar_id: str | None = None
    query: str
    top_k: int = 10
    kinds: list[Kind] | None = None
    explain: bool = False
    timezone: ZoneInfo | None = Field(None, description="For “yesterday”. By default, the person's last.")


class ResultOut(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    kind: Kind
    text: str
    score: float
    at: LocalTime
    avatar_id: str
    role: Role | None
    relevant: bool
    outdated: bool
    media_id: str | None = None
    start: float | None = None
    end: float | None = None
    explanation: dict[str, float] | None = Field(description="With `explain`: the parts of the score.")


class Results(BaseModel):
    results: list[ResultOut]


@router.post("/search")
def search(laoyou: Service, who: Who, body: Search) -> Results:
    found = laoyou.memory.search(
        who.subject(body.user_id),
        body.query,
        body.top_k,
        avatar_id=body.avatar_id,
        kinds=body.kinds,
        zone=body.timezone,
    )
    results = list(map(ResultOut.model_validate, found))
    for result in () if body.explain else results:
        result.explanation = None
    return Results(results=results)
