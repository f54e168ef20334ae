"""Names and PINs: checking them, and keeping anyone from trying them all."""

import hashlib
import hmac
import os
import re
import unicodedata
from collections.abc import Sequence
from datetime import timedelta
from math import ceil

from laoyou.domain.clock import Clock
from laoyou.domain.errors import Conflict, Invalid, TooOften
from laoyou.domain.limits import check_label
from laoyou.domain.people import Device, User
from laoyou.identity.attempts import Attempts
from laoyou.identity.vault import Vault
from laoyou.language.script import essence
from laoyou.store import pins, users
from laoyou.store.database import Database, Tx

_Try = tuple[Attempts, int | str]
SHORTEST_PIN, SALT_BYTES = 6, 16
_INTRODUCTION = re.compile(r"^(?:我是|我叫|叫我|我的名字[是叫]|iam|im|mynameis|its|thisis|callme)")


def _typed(pin: str) -> str:
    """A Chinese keyboard may give full-width digits."""
    return "".join(unicodedata.normalize("NFKC", pin).split())


def _hashed(pin: str, salt: bytes) -> bytes:
    return salt + hashlib.scrypt(_typed(pin).encode(), salt=salt, n=2**14, r=8, p=1, dklen=32)


def new_pin(pin: str) -> bytes:
    typed = _typed(check_label("pin", pin))
    if len(typed) < SHORTEST_PIN or len(set(typed)) == 1 or typed in "01234567890 9876543210":
        raise Invalid(
            f"A PIN needs {SHORTEST_PIN} characters or more, and no run like 123456.", code="weak_pin"
        )
    return _hashed(pin, os.urandom(SALT_BYTES))


def _login_name(name: str) -> str:
    return essence(name) or name.strip()


class Answers:
    def __init__(self, db: Database, vault: Vault, clock: Clock) -> None:
        self._db, self._vault = db, vault
        self._pins = Attempts(clock, 5, timedelta(hours=1))
        self._names = Attempts(clock, 10, timedelta(minutes=5))
        """More lenient: every look-alike who gives their own name counts."""
        self._devices = Attempts(clock, 20, timedelta(minutes=1))

    def set_pin(self, tx: Tx, user: User, hashed: bytes) -> None:
        """Two people of one name and PIN would be let into each other's memories, so a name has one PIN."""
        if not user.name:
            raise Invalid("A PIN goes with a name, and this person has none. Give them one first.")
        if pins.owner(tx, _login_name(user.name)) not in (None, user.pk):
            raise Conflict(
                "Someone of this name has a PIN already. Add something to the name.", code="name_taken"
            )
        pins.put(tx, user.pk, _login_name(user.name), self._vault.seal(user.pk, hashed))

    def pin_of(self, tx: Tx, user: int) -> bytes | None:
        stored = pins.of(tx, user)
        return self._vault.open(user, stored[1]) if stored else None

    def by_pin(self, name: str, pin: str, device: Device | None) -> User | None:
        """A name that nobody has takes as long, and is limited alike, so the answer tells of nobody."""
        with self._db.read() as tx:
            owner = pins.owner(tx, _login_name(name))
            user, hashed = (users.by_pk(tx, owner), self.pin_of(tx, owner)) if owner else (None, None)
        self._begin([(self._pins, owner or _login_name(name))], device)
        if not (_is_right(pin, hashed or bytes(SALT_BYTES)) and user):
            return None
        self._succeed([], (self._pins, user.pk), device)
        return user

    def among(self, close: Sequence[int], answer: str, device: Device | None) -> tuple[User, bool] | None:
        """Whose answer it is, of those whom a face came close to, and whether it was their PIN.

        Whoever has set a PIN must give it.
        """
        with self._db.read() as tx:
            people = [(user, self.pin_of(tx, pk)) for pk in close if (user := users.by_pk(tx, pk))]
        people = [(user, pin) for user, pin in people if not pin or len(_typed(answer)) >= SHORTEST_PIN]
        tries: list[_Try] = [(self._pins if pin else self._names, user.pk) for user, pin in people]
        self._begin(tries, device)
        said = {essence(answer), _INTRODUCTION.sub("", essence(answer))} - {""}
        right = [
            place
            for place, (user, pin) in enumerate(people)
            if (_is_right(answer, pin) if pin else user.name == answer or essence(user.name or "") in said)
        ]
        if len(right) != 1:
            return None
        self._succeed(tries, tries[right[0]], device)
        user, pin = people[right[0]]
        return user, bool(pin)

    def _begin(self, tries: Sequence[_Try], device: Device | None) -> None:
        wait = self._devices.begin(device.device_id) if device else timedelta()
        wait = wait or max((attempts.begin(key) for attempts, key in tries), default=timedelta())
        if wait:
            raise TooOften(f"Too many wrong answers. Try again in {ceil(wait.total_seconds())} seconds.")

    def _succeed(self, tries: Sequence[_Try], right: _Try, device: Device | None) -> None:
        for attempts, key in [*tries, *([(self._devices, device.device_id)] if device else [])]:
            attempts.refund(key)
        right[0].succeed(right[1])


def _is_right(pin: str, hashed: bytes) -> bool:
    return hmac.compare_digest(_hashed(pin, hashed[:SALT_BYTES]), hashed)
