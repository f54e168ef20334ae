"""Use cases of a person's record: make it, enter it by PIN, merge it, copy it, erase it."""

from datetime import timedelta
from pathlib import Path
from typing import IO
from uuid import uuid4

import numpy as np

from laoyou.app import export
from laoyou.app.rooms import Rooms
from laoyou.domain.errors import Invalid, NotFound, Unauthorized
from laoyou.domain.limits import check_count, check_label
from laoyou.domain.messages import Page
from laoyou.domain.people import Caller, Device, Login, Profile, User
from laoyou.identity.answers import new_pin
from laoyou.store import devices, faces, jobs, media, merging, pins, tokens, users
from laoyou.store.database import Tx

MERGED_FACES = 5
"""Half of what a person may have, so that both records' faces are kept."""


def check_name(user_name: str) -> str:
    return check_label("user_name", user_name.strip())


def chosen_id(user_id: str | None) -> str:
    return uuid4().hex if user_id is None else check_label("user_id", user_id)


class People:
    def __init__(self, rooms: Rooms) -> None:
        self._rooms = rooms

    def add(self, user_name: str, user_id: str | None = None) -> User:
        """A person with no face. If the id is already someone's, they get this name."""
        with self._rooms.db.write() as tx:
            return self._rooms.meet(tx, chosen_id(user_id), check_name(user_name))

    def find(self, user_id: str) -> User | None:
        return self._rooms.find(user_id)

    def get(self, user_id: str) -> Profile:
        with self._rooms.db.read() as tx:
            profile = users.profile(tx, check_label("user_id", user_id))
        if profile is None:
            raise NotFound("Nobody has this user_id.")
        return profile

    def register(self, user_name: str, pin: str) -> Login:
        """A new person, who will log in by name and PIN."""
        rooms, name, hashed = self._rooms, check_name(user_name), new_pin(pin)
        with rooms.db.write() as tx:
            user = rooms.meet(tx, chosen_id(None), name)
            rooms.answers.set_pin(tx, user, hashed)
            return rooms.log_in(tx, user)

    def log_in(self, user_name: str, pin: str, device: Device | None = None) -> Login:
        rooms = self._rooms
        user = rooms.answers.by_pin(check_name(user_name), check_label("pin", pin), device)
        with rooms.db.write() as tx:
            if not (user and users.by_pk(tx, user.pk)):
                raise Unauthorized("That name and PIN do not go together. Try again.", code="wrong_pin")
            return rooms.log_in(tx, user)

    def set_pin(self, user_id: str, pin: str | None) -> None:
        """None removes it."""
        rooms, hashed = self._rooms, None if pin is None else new_pin(pin)
        with rooms.db.write() as tx:
            user = rooms.require(user_id)
            rooms.answers.set_pin(tx, user, hashed) if hashed else pins.remove(tx, user.pk)

    def cached_holder(self, key: str) -> Caller | None:
        """Whose key this is, if the cache knows. This never blocks, so an event loop may call it."""
        return self._rooms.keys.peek(key)

    def holder(self, key: str) -> Caller | None:
        return self._rooms.keys.holder(key)

    def log_out(self, token: str) -> None:
        """The person has left: their token ends, and their last turns are read."""
        caller = self.holder(token)
        if caller and caller.user_id:
            leave(self._rooms, caller.user_id, token)

    def merge(self, user_id: str, other_id: str) -> None:
        """Two records are one person. The first gains all of the other, and keeps its own name and PIN."""
        rooms = self._rooms
        if user_id == other_id:
            raise Invalid("These are one record already. Name the other one.")
        with rooms.db.write() as tx:
            kept, other = rooms.require(user_id), rooms.require(other_id)
            kept = users.ensure(tx, user_id, rooms.clock(), kept.name or other.name)
            own, pin = rooms.gallery.of(tx, kept.pk), rooms.answers.pin_of(tx, other.pk)
            theirs = rooms.gallery.of(tx, other.pk)
            if theirs and (
                not own or faces.models(tx).index(theirs[0][0]) <= faces.models(tx).index(own[0][0])
            ):
                rooms.gallery.enrol(
                    tx, kept.pk, theirs[0][0], np.stack([t for _, t in theirs[:MERGED_FACES]]), rooms.clock()
                )
            rooms.voiceprints.reseal(tx, other.pk, kept.pk)
            merging.move(tx, other.pk, kept.pk, rooms.clock())
            devices.pass_on(tx, other.user_id, kept.user_id)
            self._remove(tx, other)
            if pin and not pins.of(tx, kept.pk):
                rooms.answers.set_pin(tx, kept, pin)

    def export(self, user_id: str, target: str | Path | IO[bytes]) -> None:
        """Write a zip of all that is kept about the person."""
        export.archive(self._rooms, self._rooms.require(user_id), target)

    def erase(self, user_id: str) -> None:
        """Afterwards no table, file or cache holds anything of theirs."""
        user = self._rooms.find(user_id)
        if user is None:
            self._rooms.blobs.sweep(
                self._rooms.clock()
            )  # an earlier try may have got no further than deleting
            self._rooms.db.scrub()
            return
        with self._rooms.erasing() as tx:
            self._remove(tx, user)

    def expire(self, days: float, *, really: bool = True) -> int:
        """Erase all who have not logged in or spoken for so long, and say how many they are."""
        rooms = self._rooms
        since = rooms.clock() - timedelta(days)
        with rooms.db.read() as tx:
            unseen = users.unseen(tx, since)
        if unseen and really:
            with rooms.erasing() as tx:
                for user in (unseen := users.unseen(tx, since)):
                    self._remove(tx, user)
        return len(unseen)

    def _remove(self, tx: Tx, user: User) -> None:
        faces.remove(tx, user.pk, self._rooms.clock())
        media.remove_all(tx, user.pk, None)
        devices.pass_on(tx, user.user_id, None)
        tokens.revoke_all(tx, user.pk)
        users.remove(tx, user.pk)

    def list(self, limit: int = 50, cursor: str | None = None) -> Page[Profile]:
        """Those seen most recently first."""
        with self._rooms.db.read() as tx:
            return users.page(tx, check_count("limit", limit), cursor)


def leave(rooms: Rooms, user_id: str, token: str, grace: timedelta = timedelta()) -> None:
    with rooms.db.write() as tx:
        rooms.keys.log_out(tx, token, grace)
        if user := users.find(tx, user_id):
            jobs.hasten(tx, user.pk, "leave", rooms.clock())
