"""Face templates and PINs are encrypted at rest, under a key drawn from `LAOYOU_SECRET`."""

import hashlib
import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from laoyou.domain.errors import Unavailable
from laoyou.store import settings
from laoyou.store.database import Database

NONCE_BYTES = 12
_SALT, _PROOF = "secret_salt", "secret_proof"


def has_secret(db: Database) -> bool:
    with db.read() as tx:
        return settings.get(tx, _PROOF) is not None


class Vault:
    def __init__(self, db: Database, secret: str) -> None:
        with db.write() as tx:
            salt = settings.get(tx, _SALT) or os.urandom(16).hex()
            self._cipher = AESGCM(
                hashlib.scrypt(secret.encode(), salt=salt.encode(), n=2**14, r=8, p=1, dklen=32)
            )
            proof = settings.get(tx, _PROOF)
            if proof is None:
                settings.put(tx, _SALT, salt)
                settings.put(tx, _PROOF, self.seal(0, b"laoyou").hex())
                return
        try:
            self.open(0, bytes.fromhex(proof))
        except InvalidTag:
            raise Unavailable(
                "LAOYOU_SECRET is not the secret that this store was made with. Set the first one again."
            ) from None

    def seal(self, user: int, secret: bytes) -> bytes:
        """The owner is sealed in, so what is moved to another person's row does not open."""
        nonce = os.urandom(NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, secret, b"%d" % user)

    def open(self, user: int, sealed: bytes) -> bytes:
        return self._cipher.decrypt(sealed[:NONCE_BYTES], sealed[NONCE_BYTES:], b"%d" % user)
