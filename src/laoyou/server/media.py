"""Pictures, recordings, video and documents."""

from datetime import datetime
from typing import Annotated, Literal, Self

from fastapi import APIRouter, Depends, Form, Response, UploadFile
from fastapi.responses import FileResponse
from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from laoyou.domain.media import Media, MediaKind, MediaStatus, PictureType, Record, Step, Word
from laoyou.server.common import Body, LocalTime, Service, Who, talking

router = APIRouter(prefix="/api/media", tags=["media"])
# Whatever a file holds, a browser runs none of it, and a kiosk keeps no copy for the next person.
_AS_DATA = {
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "sandbox",
    "Cache-Control": "no-store",
}


class Out(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Accepted(BaseModel):
    media_id: str


class Segment(Out):
    start: float
    end: float
    speaker: int
    speaker_name: str | None = None
    text: str
    confidence: float
    arousal: float | None
    sentiment: float | None
    words: list[Word]


class KeyMoment(Out):
    start: float
    end: float
    speaker: int
    text: str
    reason: Literal["emotion", "keywords"] = Field(validation_alias=AliasChoices("reason", "key"))


class Keyframe(BaseModel):
    at: float | None
    caption: str


class SceneOut(BaseModel):
    start: float
    end: float
    caption: str
    keyframes: list[Keyframe]


class Speaker(BaseModel):
    speaker: int
    name: str | None
    seconds: float


class Listed(Out):
    media_id: str
    avatar_id: str
    kind: MediaKind
    mime: str
    name: str
    size: int
    at: LocalTime
    duration: float | None
    status: MediaStatus
    progress: float
    error: str | None
    skipped: dict[Step, str] = Field(description="Steps that wait for a model, each with the reason.")

    @classmethod
    def of(cls, file: Media) -> Self:
        return cls(
            media_id=file.id, **{name: getattr(file, name) for name in cls.model_fields if name != "media_id"}
        )


class MediaOut(Listed):
    type: PictureType | None
    text: str
    caption: str
    tags: list[str]
    summary: str
    speakers: list[Speaker]
    segments: list[Segment]
    key_moments: list[KeyMoment]
    scenes: list[SceneOut]
    conversation_id: str | None
    message_ids: list[str]
    memory_ids: list[str]


def whole(record: Record) -> MediaOut:
    names, said = {voice.number: voice.name for voice in record.voices}, record.on("speech")
    segments = [Segment.model_validate(moment) for moment in said]
    for segment in segments:
        segment.speaker_name = names.get(segment.speaker)
    return MediaOut(
        **dict(Listed.of(record.media)),
        **{name: getattr(record, name) for name in ("text", "caption", "tags", "summary", "conversation_id")},
        type=next((look.type for look in record.on("look") if look.scene is None), None),
        speakers=[Speaker(speaker=v.number, name=v.name, seconds=v.seconds) for v in record.voices],
        segments=segments,
        key_moments=[KeyMoment.model_validate(moment) for moment in said if moment.key],
        scenes=[
            SceneOut(
                start=scene.start,
                end=scene.end,
                caption=scene.keyframes[0].text,
                keyframes=[Keyframe(at=look.frame_at, caption=look.text) for look in scene.keyframes],
            )
            for scene in record.scenes
        ],
        message_ids=list(record.message_ids),
        memory_ids=list(record.memory_ids),
    )


class Listing(BaseModel):
    media: list[Listed]
    next_cursor: str | None


class Naming(Body):
    name: str | None = Field(description="Null removes it.")


async def owner(who: Who, user_id: str | None = None) -> str | None:
    """A file's id is enough for the operator."""
    return who.subject(user_id) if who.user_id or who.device else user_id


Owner = Annotated[str | None, Depends(owner)]


@router.post("", status_code=202)
def add(
    laoyou: Service,
    who: Who,
    file: UploadFile,
    user_id: Annotated[str | None, Form()] = None,
    avatar_id: Annotated[str | None, Form()] = None,
    context: Annotated[str, Form(description="What the person said about it.")] = "",
    speakers: Annotated[int | None, Form(description="How many speak in it.")] = None,
    encoding: Annotated[str | None, Form(description="Of a text file that is not UTF-8.")] = None,
    at: Annotated[datetime | None, Form(description="When it was shown, if not now.")] = None,
) -> Accepted:
    person, avatar = talking(laoyou, who, user_id, avatar_id)
    return Accepted(
        media_id=laoyou.media.add(
            person,
            file.file,
            avatar,
            name=file.filename,
            context=context,
            speakers=speakers,
            encoding=encoding,
            at=at,
        )
    )


@router.get("")
def list_files(
    laoyou: Service,
    who: Who,
    user_id: str | None = None,
    avatar_id: str | None = None,
    kind: MediaKind | None = None,
    limit: int = 50,
    cursor: str | None = None,
) -> Listing:
    page = laoyou.media.list(who.subject(user_id), avatar_id, kind, limit, cursor)
    return Listing(media=list(map(Listed.of, page.items)), next_cursor=page.next_cursor)


@router.get("/{media_id}")
def get(laoyou: Service, owner: Owner, media_id: str) -> MediaOut:
    return whole(laoyou.media.get(media_id, owner))


@router.get("/{media_id}/file", response_class=FileResponse)
def original(laoyou: Service, owner: Owner, media_id: str) -> FileResponse:
    file, path = laoyou.media.original(media_id, owner)
    disposition = "attachment" if file.kind == "document" else "inline"
    return FileResponse(
        path, 200, _AS_DATA, file.mime, filename=file.name or file.id, content_disposition_type=disposition
    )


@router.get("/{media_id}/frame", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}})
def frame(laoyou: Service, owner: Owner, media_id: str, second: float = 0, side: int = 640) -> Response:
    return Response(laoyou.media.still(media_id, owner, second, side), 200, _AS_DATA, "image/jpeg")


@router.put("/{media_id}/speakers/{speaker}", status_code=204)
def name_speaker(laoyou: Service, owner: Owner, media_id: str, speaker: int, body: Naming) -> None:
    laoyou.media.name_speaker(media_id, speaker, body.name, owner)


@router.delete("/{media_id}", status_code=204)
def delete(laoyou: Service, who: Who, owner: Owner, media_id: str) -> None:
    who.require_sure()
    laoyou.media.delete(media_id, owner)
