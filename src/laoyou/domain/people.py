from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from laoyou.domain.errors import Forbidden, Invalid

DEFAULT_AVATAR = "default"
Liveness = Literal["challenge", "passive", "off"]


@dataclass(frozen=True, slots=True)
class User:
    pk: int
    """The store's own number, never used twice: late work for an erased person finds no owner."""
    user_id: str
    name: str | None


@dataclass(frozen=True, slots=True)
class Bond:
    """One user with one avatar. What was said within a bond reaches no other bond's prompt."""

    user: int
    avatar_id: str


@dataclass(frozen=True, slots=True)
class Profile:
    user: User
    seen_at: datetime
    has_face: bool
    has_pin: bool


@dataclass(frozen=True, slots=True)
class Login:
    user: User
    token: str
    expires_at: datetime


@dataclass(frozen=True, slots=True)
class Device:
    """A kiosk, or any host with a camera. It speaks as one avatar."""

    device_id: str
    name: str
    avatar_id: str = DEFAULT_AVATAR
    liveness: Liveness = "challenge"
    wait_for_tap: bool = False
    """The page keeps its camera off until someone taps."""
    owner_id: str | None = None
    """For one with no camera: the person for whom it always speaks."""


@dataclass(frozen=True, slots=True)
class Event:
    type: Literal["arrived", "left"]
    device: Device
    user: User
    at: datetime


@dataclass(frozen=True, slots=True)
class Caller:
    """The operator, a device, or the person who holds a token."""

    user_id: str | None = None
    expires_at: datetime | None = None
    limited: bool = False
    """The token was won by giving a name, which is no secret."""
    device: Device | None = None

    def subject(self, user_id: str | None) -> str:
        """Whose data a request is about."""
        if self.device:
            raise Forbidden("A device's key cannot do this. Use the token of the person whom it recognised.")
        if self.user_id is None:
            if user_id is None:
                raise Invalid("user_id is missing. With the operator's key, name the person.")
            return user_id
        if user_id not in (None, self.user_id):
            raise Forbidden("This token opens only its owner's data. Leave user_id out.")
        return self.user_id

    def require_operator(self) -> None:
        if self.user_id is not None or self.device:
            raise Forbidden("This key cannot do this. Use the operator's key.")

    def as_door(self) -> Device | None:
        """Only a device, or the operator, lets people in."""
        if self.user_id is not None:
            raise Forbidden("A person's token cannot do this. Use a device's key or the operator's.")
        return self.device

    def require_sure(self) -> None:
        if self.limited:
            raise Forbidden(
                "A login confirmed by name cannot do this. Log in by face or PIN, or ask the operator."
            )


OPERATOR = Caller()
