"""Logging in and registering by face, PIN or voice, over REST."""

from datetime import datetime
from typing import Annotated, Self

from fastapi import APIRouter, File, Form, Request, UploadFile
from pydantic import BaseModel

from laoyou.app.faces import WORDING
from laoyou.domain.faces import Sighting, Verdict
from laoyou.domain.people import Login
from laoyou.server.common import Body, Service, Who
from laoyou.server.gate import bearer

router = APIRouter(prefix="/api/auth", tags=["logging in"])


class Seen(BaseModel):
    status: Verdict
    user_id: str | None = None
    user_name: str | None = None
    token: str | None = None
    expires_at: datetime | None = None
    ticket: str | None = None

    @classmethod
    def of(cls, sighting: Sighting) -> Self:
        login = sighting.login
        if login is None:
            return cls(status=sighting.status, ticket=sighting.ticket)
        return cls(
            status=sighting.status,
            user_id=login.user.user_id,
            user_name=login.user.name,
            token=login.token,
            expires_at=login.expires_at,
        )


class Answer(Body):
    ticket: str
    answer: str


class NameAndPin(Body):
    user_name: str
    pin: str


def _known(login: Login) -> Seen:
    return Seen.of(Sighting(Verdict.KNOWN, login))


@router.post("/login_face", response_model_exclude_none=True)
def login_face(laoyou: Service, who: Who, frame: UploadFile) -> Seen:
    device = who.as_door()
    return Seen.of(laoyou.faces.login(frame.file.read(), device))


@router.post("/register_face", response_model_exclude_none=True)
def register_face(
    laoyou: Service,
    who: Who,
    user_name: Annotated[str, Form()],
    consent: Annotated[bool, Form()] = False,
    frame: Annotated[list[UploadFile] | None, File()] = None,
    ticket: Annotated[str | None, Form()] = None,
    user_id: Annotated[str | None, Form()] = None,
    wording: Annotated[str, Form(description="The words to which the person agreed.")] = WORDING,
) -> Seen:
    device, frames = who.as_door(), [upload.file.read() for upload in frame or ()]
    return _known(
        laoyou.faces.register(
            user_name, frames, consent=consent, ticket=ticket, user_id=user_id, wording=wording, device=device
        )
    )


@router.post("/confirm", response_model_exclude_none=True)
def confirm(laoyou: Service, who: Who, body: Answer) -> Seen:
    return _known(laoyou.faces.confirm(body.ticket, body.answer, who.as_door()))


@router.post("/register_pin", response_model_exclude_none=True)
def register_pin(laoyou: Service, who: Who, body: NameAndPin) -> Seen:
    who.as_door()
    return _known(laoyou.people.register(body.user_name, body.pin))


@router.post("/login_pin", response_model_exclude_none=True)
def login_pin(laoyou: Service, who: Who, body: NameAndPin) -> Seen:
    return _known(laoyou.people.log_in(body.user_name, body.pin, who.as_door()))


@router.post("/login_voice", response_model_exclude_none=True)
def login_voice(laoyou: Service, who: Who, voice: UploadFile, pin: Annotated[str, Form()]) -> Seen:
    device = who.as_door()
    return _known(laoyou.voices.log_in(voice.file.read(), pin, device))


@router.post("/logout", status_code=204)
def logout(laoyou: Service, request: Request) -> None:
    laoyou.people.log_out(bearer(request.headers))
