"""Voices, sealed as faces are. Only a person who enrolled theirs is named by it, in their own recordings."""

from collections.abc import Sequence
from dataclasses import replace

from laoyou.domain.media import Media, Voice
from laoyou.domain.people import User
from laoyou.identity.vault import Vault
from laoyou.models.voices import SAME_VOICE, VoiceModel, likeness
from laoyou.store import voices
from laoyou.store.database import Tx

MOST_CLOSE = 3


class Voiceprints:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def heard(self, tx: Tx, user: int, file: Media | None = None) -> list[Voice]:
        sealed = voices.heard(tx, user, VoiceModel.name, file)
        return [
            replace(voice, vector=voice.vector and self._vault.open(user, voice.vector)) for voice in sealed
        ]

    def keep(self, tx: Tx, owner: User, file: Media, found: Sequence[Voice]) -> list[Voice]:
        """If the file was read before, its speakers keep their names."""
        named = list(found)
        for old in self.heard(tx, owner.pk, file):
            alone = 0 if len(found) == 1 and not old.vector else None
            if old.name and not old.is_owner and (place := _nearest(named, old.vector, alone)) is not None:
                named[place] = replace(named[place], name=old.name)
        named = _with_owner(named, owner, self.enrolled(tx, owner.pk))
        sealed = [replace(voice, vector=self._vault.seal(owner.pk, voice.vector)) for voice in named]
        voices.put(tx, file, VoiceModel.name, sealed)
        return named

    def enrolled(self, tx: Tx, user: int) -> bytes:
        sealed = voices.enrolled(tx, VoiceModel.name, user).get(user)
        return self._vault.open(user, sealed) if sealed else b""

    def enrol(self, tx: Tx, user: int, vector: bytes) -> None:
        voices.enrol(tx, user, VoiceModel.name, self._vault.seal(user, vector))

    def rename(self, tx: Tx, owner: User) -> list[Voice]:
        """After the person's enrolled voice has changed. Gives the speakers that changed."""
        by_file: dict[int, list[Voice]] = {}
        for voice in self.heard(tx, owner.pk):
            by_file.setdefault(voice.media, []).append(voice)
        vector = self.enrolled(tx, owner.pk)
        changed = [v for each in by_file.values() for v in _with_owner(each, owner, vector) if v not in each]
        for voice in changed:
            voices.amend(tx, voice, name=voice.name, is_owner=voice.is_owner)
        return changed

    def close_to(self, tx: Tx, vector: bytes) -> list[int]:
        """The people whom it may be. A voice is easily recorded, so this alone lets nobody in."""
        everyone = voices.enrolled(tx, VoiceModel.name).items()
        scores = {user: likeness(vector, self._vault.open(user, sealed)) for user, sealed in everyone}
        close = [user for user, score in scores.items() if score >= SAME_VOICE]
        return sorted(close, key=scores.__getitem__)[-MOST_CLOSE:]

    def reseal(self, tx: Tx, source: int, target: int) -> None:
        """Before one person's files move to another."""
        for voice in self.heard(tx, source):
            voices.amend(tx, voice, sealed=self._vault.seal(target, voice.vector))
        if (vector := self.enrolled(tx, source)) and not self.enrolled(tx, target):
            self.enrol(tx, target, vector)


def _nearest(heard: Sequence[Voice], vector: bytes, otherwise: int | None = None) -> int | None:
    scores = [likeness(voice.vector, vector) for voice in heard]
    return scores.index(max(scores)) if max(scores, default=0) >= SAME_VOICE else otherwise


def _with_owner(heard: Sequence[Voice], owner: User, vector: bytes) -> list[Voice]:
    """One speaker of a recording at most, and none whom the person has named otherwise."""
    named = [replace(voice, name=None, is_owner=False) if voice.is_owner else voice for voice in heard]
    if (place := _nearest(named, vector)) is not None and named[place].name is None:
        named[place] = replace(named[place], name=owner.name or owner.user_id, is_owner=True)
    return named
