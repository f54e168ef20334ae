"""The operator's key, devices' keys and people's tokens."""

import hashlib
import secrets
from datetime import timedelta

from laoyou.domain.clock import Clock
from laoyou.domain.people import OPERATOR, Caller, Device, Login, User
from laoyou.store import devices, tokens, users
from laoyou.store.cache import Cache
from laoyou.store.database import Database, Tx


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


class Keys:
    def __init__(self, db: Database, operator_key: str, lifetime: timedelta, clock: Clock) -> None:
        self._db, self._lifetime, self._clock = db, lifetime, clock
        self._operator = _digest(operator_key)
        self._holders: Cache[str, Caller] = Cache(db.changes, 10_000)

    def peek(self, key: str) -> Caller | None:
        """The key's holder, if that is known without reading a table."""
        digest = _digest(key)
        if secrets.compare_digest(digest, self._operator):
            return OPERATOR
        return self._unexpired(self._holders.peek(digest))

    def holder(self, key: str) -> Caller | None:
        def load() -> tuple[str, Caller] | None:
            with self._db.read() as tx:
                return tokens.find(tx, _digest(key)) or devices.find(tx, _digest(key))

        return self.peek(key) or self._unexpired(self._holders.get(_digest(key), load))

    def _unexpired(self, caller: Caller | None) -> Caller | None:
        return None if caller and caller.expires_at and self._clock() >= caller.expires_at else caller

    def log_in(self, tx: Tx, user: User, *, limited: bool = False) -> Login:
        now = self._clock()
        login = Login(user, secrets.token_urlsafe(32), now + self._lifetime)
        tokens.add(tx, _digest(login.token), user.pk, limited, now, login.expires_at)
        users.saw(tx, user.pk, now)
        return login

    def add_device(self, tx: Tx, device: Device, key: str) -> None:
        devices.add(tx, device, _digest(key))

    def log_out(self, tx: Tx, token: str, grace: timedelta = timedelta()) -> None:
        tokens.expire(tx, _digest(token), self._clock() + grace)
