from fastapi import APIRouter, Response
from pydantic import BaseModel

from laoyou.server.common import Body, Service, Who

router = APIRouter(prefix="/api/users", tags=["people"])


class NewUser(Body):
    user_name: str
    user_id: str | None = None


class UserOut(BaseModel):
    user_id: str
    user_name: str | None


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
    return Response(laoyou.people.export(subject), media_type="application/zip", headers=headers)


@router.delete("/{user_id:path}", status_code=204)
def erase(laoyou: Service, who: Who, user_id: str) -> None:
    subject = who.subject(user_id)
    who.require_sure()
    laoyou.people.erase(subject)
