"""A face that is not yet known, held in memory while its owner says who they are or registers."""

import re
import secrets
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from cachetools import TTLCache

from laoyou.domain.clock import Clock
from laoyou.domain.errors import TooOften, Unauthorized
from laoyou.domain.people import Login, User
from laoyou.language.script import essence
from laoyou.models.network import Vector

TICKET_SECONDS = 120
ANSWERS_A_TICKET = 3
WRONG_ANSWERS_A_PERSON = 10
LOCKOUT_SECONDS = 600
CAPACITY = 10_000
_INTRODUCTION = re.compile(r"^(?:我是|我叫|叫我|我的名字[是叫]|iam|im|mynameis|its|thisis|callme)")


@dataclass(slots=True)
class Claim:
    """What a ticket stands for. A camera keeps it up to date, and reads the outcome from it."""

    looks: Vector
    users: tuple[int, ...]
    answers: int = 0
    void: bool = False
    login: Login | None = None


class Tickets:
    def __init__(self, clock: Clock) -> None:
        def timer() -> float:
            return clock().timestamp()

        self._lock = threading.RLock()
        self._claims: TTLCache[str, Claim] = TTLCache(CAPACITY, TICKET_SECONDS, timer)
        self._wrong: TTLCache[int, int] = TTLCache(CAPACITY, LOCKOUT_SECONDS, timer)

    def issue(self, claim: Claim) -> str:
        ticket = secrets.token_urlsafe(24)
        with self._lock:
            self._claims[ticket] = claim
        return ticket

    @contextmanager
    def redeem(self, ticket: str) -> Iterator[Claim]:
        """The ticket is used up once the block has given its claim a login."""
        with self._lock:
            claim = self._claims.get(ticket)
            if claim is None or claim.void or claim.login:
                raise Unauthorized(
                    "The ticket is used or expired. Look at the camera again.", code="bad_ticket"
                )
            yield claim

    def named(self, claim: Claim, candidates: Sequence[User], answer: str) -> User:
        """The one person, of those whom the face came close to, who has this name."""
        with self._lock:
            spent = any(self._wrong.get(user.pk, 0) >= WRONG_ANSWERS_A_PERSON for user in candidates)
            if spent or claim.answers >= ANSWERS_A_TICKET:
                raise TooOften("Too many wrong answers. Register, or try again in ten minutes.")
            said = {essence(answer), _INTRODUCTION.sub("", essence(answer))} - {""}
            named = [user for user in candidates if user.name == answer or essence(user.name or "") in said]
            if len(named) == 1:
                return named[0]
            claim.answers += 1
            for user in candidates:
                self._wrong[user.pk] = self._wrong.get(user.pk, 0) + 1
        raise Unauthorized(
            "That name does not go with this face. Try again, or register.", code="wrong_answer"
        )
