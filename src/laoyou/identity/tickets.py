"""A face that is not yet known, held in memory while its owner says who they are or registers."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from cachetools import TTLCache

from laoyou.domain.clock import Clock
from laoyou.domain.errors import Unauthorized
from laoyou.domain.people import Device, Login
from laoyou.models.network import Vector

TICKET_SECONDS = 120
ANSWERS_A_TICKET = 3
CAPACITY = 10_000


@dataclass(slots=True)
class Claim:
    """What a ticket stands for. A camera keeps it up to date, and reads the outcome from it."""

    looks: Vector
    device: Device | None
    users: tuple[int, ...] = ()
    known_before: tuple[int, ...] = ()
    """Whom the store's earlier face model takes this to be. On confirming, they are enrolled afresh."""
    answers: int = 0
    login: Login | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)

    def discard(self) -> None:
        """Nothing stays of someone who has walked on."""
        with self.lock:
            self.looks = self.looks[:0].copy()


class Tickets:
    def __init__(self, clock: Clock) -> None:
        self._lock = threading.Lock()
        self._claims: TTLCache[str, Claim] = TTLCache(CAPACITY, TICKET_SECONDS, lambda: clock().timestamp())

    def issue(self, claim: Claim) -> str:
        ticket = secrets.token_urlsafe(24)
        with self._lock:
            self._claims[ticket] = claim
        return ticket

    def sweep(self) -> None:
        with self._lock:
            self._claims.expire()

    @contextmanager
    def redeem(self, ticket: str, device: Device | None) -> Iterator[Claim]:
        """A device redeems only its own. The ticket is used up once the block has given its claim a login."""
        with self._lock:
            claim = self._claims.get(ticket)
        with claim.lock if claim else threading.Lock():
            if not claim or claim.login or not len(claim.looks) or device not in (None, claim.device):
                raise Unauthorized(
                    "The ticket is used or expired. Look at the camera again.", code="bad_ticket"
                )
            yield claim
