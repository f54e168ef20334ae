from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict

from laoyou.domain.messages import NewMessage, Sender
from laoyou.server.common import BondBody, LocalTime, Service, Who, talking

router = APIRouter(prefix="/api/history", tags=["history"])


class MessageIn(BaseModel):
    """Other fields are let pass, so that messages can be sent on as a chat API gave them."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    role: Sender
    content: str
    id: str | None = None
    name: str | None = None
    at: datetime | None = None
    conversation_id: str | None = None


class Append(BondBody):
    messages: list[MessageIn]


class Appended(BaseModel):
    ids: list[str]


class MessageOut(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    role: Sender
    content: str
    at: LocalTime
    avatar_id: str
    conversation_id: str
    name: str | None
    media_ids: list[str]


class Messages(BaseModel):
    messages: list[MessageOut]
    next_cursor: str | None


class Summarise(BondBody):
    conversation_id: str | None = None


class Summary(BaseModel):
    summary: str


@router.post("/append")
def append(laoyou: Service, who: Who, body: Append) -> Appended:
    new = [NewMessage(**dict(message)) for message in body.messages]
    user_id, avatar_id = talking(laoyou, who, body.user_id, body.named_avatar)
    return Appended(ids=laoyou.history.append(user_id, new, avatar_id))


@router.get("/fetch")
def fetch(
    laoyou: Service,
    who: Who,
    user_id: str | None = None,
    avatar_id: str | None = None,
    limit: int = 50,
    cursor: str | None = None,
) -> Messages:
    page = laoyou.history.fetch(who.subject(user_id), avatar_id, limit, cursor)
    return Messages(messages=list(map(MessageOut.model_validate, page.items)), next_cursor=page.next_cursor)


@router.post("/summary")
def summary(laoyou: Service, who: Who, body: Summarise) -> Summary:
    return Summary(
        summary=laoyou.history.summary(who.subject(body.user_id), body.avatar_id, body.conversation_id)
    )


@router.delete("/{message_id:path}", status_code=204)
def delete(laoyou: Service, who: Who, message_id: str, user_id: str | None = None) -> None:
    subject = who.subject(user_id)
    who.require_sure()
    laoyou.history.delete(subject, message_id)
