from datetime import datetime
from zoneinfo import ZoneInfo

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from laoyou.domain.memories import Kind
from laoyou.domain.messages import Role
from laoyou.server.common import Base64, Body, LocalTime, Service, Who

router = APIRouter(prefix="/api/memory", tags=["memory"])


class Search(Body):
    user_id: str | None = None
    avatar_id: str | None = None
    query: str = Field("", description="It may be empty with a picture, or with a filter other than kinds.")
    image: Base64 | None = None
    top_k: int = 10
    kinds: list[Kind] | None = None
    since: datetime | None = None
    until: datetime | None = None
    media_id: str | None = None
    tags: list[str] | None = Field(None, description="Any of them, in either language, or a picture's type.")
    speaker: str | None = Field(None, description="A name, or with media_id a number.")
    voice: Base64 | None = Field(None, description="A short recording of the speaker.")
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
    media_id: str | None
    start: float | None
    end: float | None
    page: int | None
    speaker: int | None
    speaker_name: str | None
    explanation: dict[str, float] | None = Field(description="With `explain`: the parts of the score.")


class Results(BaseModel):
    results: list[ResultOut]


@router.post("/search")
def search(laoyou: Service, who: Who, body: Search) -> Results:
    wanted = {name: value for name, value in body if name not in ("user_id", "explain", "timezone")}
    found = laoyou.memory.search(who.subject(body.user_id), zone=body.timezone, **wanted)
    results = list(map(ResultOut.model_validate, found))
    for result in () if body.explain else results:
        result.explanation = None
    return Results(results=results)
