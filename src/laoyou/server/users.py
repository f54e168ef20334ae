from contextlib import ExitStack
from datetime import datetime
from functools import partial
from tempfile import TemporaryFile
from typing import Annotated, Self

from fastapi import APIRouter, Form, Response, UploadFile
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field
from starlette.background import BackgroundTask

from laoyou.app.voices import WORDING
from laoyou.domain.people import Profile
from laoyou.server.common import Body, Service, Who

router = APIRouter(prefix="/api/users", tags=["people"])


class NewUser(Body):
    user_name: str
    user_id: str | None = None


class UserOut(BaseModel):
    user_id: str
    user_name: str | None


class ProfileOut(UserOut):
    seen_at: datetime
    has_face: bool
    has_pin: bool

    @classmethod
    def of(cls, profile: Profile) -> Self:
        user, more = profile.user, {"has_face": profile.has_face, "has_pin": profile.has_pin}
        return cls(user_id=user.user_id, user_name=user.name, seen_at=profile.seen_at, **more)


class Profiles(BaseModel):
    users: list[ProfileOut]
    next_cursor: str | None


class Pin(Body):
    pin: str | None = Field(description="Null removes it.")


class Merge(Body):
    other_id: str


@router.get("")
def list_people(laoyou: Service, who: Who, limit: int = 50, cursor: str | None = None) -> Profiles:
    who.require_operator()
    page = laoyou.people.list(limit, cursor)
    return Profiles(users=list(map(ProfileOut.of, page.items)), next_cursor=page.next_cursor)


@router.post("")
def add(laoyou: Service, who: Who, body: NewUser) -> UserOut:
    who.require_operator()
    user = laoyou.people.add(body.user_name, body.user_id)
    return UserOut(user_id=user.user_id, user_name=user.name)


@router.get(
    "/{user_id:path}/export", response_class=Response, responses={200: {"content": {"application/zip": {}}}}
)
def export(laoyou: Service, who: Who, user_id: str) -> Response:
    subject = who.subject(user_id)
    who.require_sure()
    headers = {"Content-Disposition": 'attachment; filename="laoyou-export.zip"'}
    with ExitStack() as stack:
        archive = stack.enter_context(TemporaryFile(dir=laoyou.settings.data.expanduser()))
        laoyou.people.export(subject, archive)
        archive.seek(0)
        chunks = iter(partial(archive.read, 2**20), b"")
        return StreamingResponse(
            chunks, 200, headers, "application/zip", BackgroundTask(stack.pop_all().close)
        )


@router.get("/{user_id:path}")
def get(laoyou: Service, who: Who, user_id: str) -> ProfileOut:
    return ProfileOut.of(laoyou.people.get(who.subject(user_id)))


@router.put("/{user_id:path}/pin", status_code=204)
def set_pin(laoyou: Service, who: Who, user_id: str, body: Pin) -> None:
    subject = who.subject(user_id)
    who.require_sure()
    laoyou.people.set_pin(subject, body.pin)


@router.post("/{user_id:path}/withdraw_consent", status_code=204)
def withdraw_consent(laoyou: Service, who: Who, user_id: str) -> None:
    """Deletes the person's face templates, and keeps their memories."""
    subject = who.subject(user_id)
    who.require_sure()
    laoyou.faces.withdraw(subject)


@router.post("/{user_id:path}/enrol_voice", status_code=204)
def enrol_voice(
    laoyou: Service,
    who: Who,
    user_id: str,
    voice: UploadFile,
    consent: Annotated[bool, Form()] = False,
    wording: Annotated[str, Form(description="The words to which the person agreed.")] = WORDING,
) -> None:
    subject = who.subject(user_id)
    who.require_sure()
    laoyou.voices.enrol(subject, voice.file.read(), consent=consent, wording=wording)


@router.post("/{user_id:path}/withdraw_voice", status_code=204)
def withdraw_voice(laoyou: Service, who: Who, user_id: str) -> None:
    subject = who.subject(user_id)
    who.require_sure()
    laoyou.voices.withdraw(subject)


@router.post("/{user_id:path}/merge", status_code=204)
def merge(laoyou: Service, who: Who, user_id: str, body: Merge) -> None:
    """This person gains all that is kept of the other, whose record then goes."""
    who.require_operator()
    laoyou.people.merge(user_id, body.other_id)


@router.delete("/{user_id:path}", status_code=204)
def erase(laoyou: Service, who: Who, user_id: str) -> None:
    subject = who.subject(user_id)
    who.require_sure()
    laoyou.people.erase(subject)
