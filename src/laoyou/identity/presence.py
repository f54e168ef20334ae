"""Who is in front of each device, and telling those who want to know."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from laoyou.domain.clock import Clock
from laoyou.domain.errors import Conflict
from laoyou.domain.people import Device, Event, Login


@dataclass(slots=True, eq=False)
class Seat:
    """What one open camera sees."""

    device: Device
    opened_at: datetime
    frame_at: datetime
    login: Login | None = None
    is_sure: bool = True
    """False while the face in view may be someone else's."""
    visit: int = 0
    """The latest, whether or not its face was known."""


class Presence:
    def __init__(self, clock: Clock, away: timedelta) -> None:
        self._clock, self._away = clock, away
        self._lock = threading.Lock()
        self._seats: dict[str, set[Seat]] = {}
        self._listeners: set[Callable[[Event], None]] = set()

    def open(self, device: Device) -> Seat:
        seat = Seat(device, self._clock(), self._clock())
        with self._lock:
            self._seats.setdefault(device.device_id, set()).add(seat)
        return seat

    def close(self, seat: Seat) -> None:
        self.seat(seat, None)
        with self._lock:
            self._seats[seat.device.device_id].discard(seat)

    def seat(self, seat: Seat, login: Login | None) -> None:
        with self._lock:
            before, seat.login = seat.login, login
            if before is not login:
                events = [Event("left", seat.device, before.user, self._clock())] if before else []
                events += [Event("arrived", seat.device, login.user, self._clock())] if login else []
                for listener, event in (
                    (listener, event) for event in events for listener in self._listeners
                ):
                    listener(event)

    def visitors(self, device_id: str) -> list[Login]:
        with self._lock:
            return [seat.login for seat in self._seats.get(device_id, ()) if seat.login]

    def visit(self, device_id: str) -> str:
        """It changes when another face comes, so that two strangers are told apart too."""
        with self._lock:
            return " ".join(
                sorted(f"{seat.opened_at}/{seat.visit}" for seat in self._seats.get(device_id, ()))
            )

    def at(self, device_id: str) -> Login | None:
        with self._lock:
            seats = [s for s in self._seats.get(device_id, ()) if self._clock() - s.frame_at <= self._away]
        if len(seats) > 1:  # or one kiosk would answer with the memory of the person at another
            raise Conflict("Several cameras use this device's key. Give each its own.", code="shared_key")
        return seats[0].login if seats and seats[0].is_sure else None

    @contextmanager
    def listening(self, listener: Callable[[Event], None]) -> Iterator[None]:
        """It first hears of those who are there already. It is called under a lock, and must not wait."""
        with self._lock:
            self._listeners.add(listener)
            for seat in (seat for seats in self._seats.values() for seat in seats):
                if seat.login:
                    listener(Event("arrived", seat.device, seat.login.user, self._clock()))
        try:
            yield
        finally:
            with self._lock:
                self._listeners.discard(listener)
