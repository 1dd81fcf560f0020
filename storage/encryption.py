"""The keys, and the one column type in which all students' text is stored."""

import base64
import hmac
import logging
import os
from collections.abc import Sequence
from pathlib import Path
from weakref import WeakKeyDictionary

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from sqlalchemy import Dialect, LargeBinary, TypeDecorator

_FORMAT = b"\x01"
_NONCE_BYTES = 12
_KEY_BYTES = 32
_log = logging.getLogger(__name__)


class Cipher:
    def __init__(self, key: bytes) -> None:
        """A key made by rotation has a second half: the key of the fingerprints, which cannot be made again."""
        if len(key) not in (_KEY_BYTES, 2 * _KEY_BYTES):
            raise ValueError("wrong key length")
        own, inherited = key[:_KEY_BYTES], key[_KEY_BYTES:]
        for_fingerprints = hmac.digest(own, b"fingerprint", "sha256")
        self._aes = AESGCM(hmac.digest(own, b"text", "sha256"))
        self._fingerprint_key = inherited or for_fingerprints
        self.line = base64.urlsafe_b64encode(key) + b"\n"
        self.check = _digest(for_fingerprints, "")
        """Tells this key from any other."""

    @classmethod
    def read_all(cls, file: Path) -> list["Cipher"]:
        if not (lines := file.read_bytes().split()):
            raise ValueError("no key")
        return [cls(base64.urlsafe_b64decode(line)) for line in lines]

    @classmethod
    def create(cls, file: Path) -> "Cipher":
        cipher = cls(os.urandom(_KEY_BYTES))
        write_keys(file, [cipher])
        return cipher

    def successor(self) -> "Cipher":
        return Cipher(os.urandom(_KEY_BYTES) + self._fingerprint_key)

    def encrypt(self, text: str) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return _FORMAT + nonce + self._aes.encrypt(nonce, text.encode(errors="replace"), _FORMAT)

    def decrypt(self, stored: bytes) -> str | None:
        """None if the value is damaged, or another key's."""
        nonce, sealed = stored[1 : 1 + _NONCE_BYTES], stored[1 + _NONCE_BYTES :]
        try:
            return self._aes.decrypt(nonce, sealed, stored[:1]).decode()
        except (InvalidTag, TypeError, ValueError):
            return None

    def fingerprint(self, text: str) -> str:
        """Equal for equal text, and no help in guessing it without the key."""
        return _digest(self._fingerprint_key, text)


def _digest(key: bytes, text: str) -> str:
    return hmac.digest(key, text.encode(errors="replace"), "sha256").hex()[:32]


def write_keys(new_file: Path, ciphers: Sequence[Cipher]) -> None:
    with open(new_file, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as out:
        out.writelines(cipher.line for cipher in ciphers)
        out.flush()
        os.fsync(out.fileno())


# A column type is shared by every engine, and all it is told of the engine is its dialect.
CIPHER_OF: WeakKeyDictionary[Dialect, Cipher] = WeakKeyDictionary()


class EncryptedText(TypeDecorator[str]):
    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> bytes | None:
        return None if value is None else CIPHER_OF[dialect].encrypt(value)

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> str | None:
        if value is None:
            return None
        # An error would fail every query that meets this row, and with them a whole queue or report.
        if (text := CIPHER_OF[dialect].decrypt(value)) is None:
            _log.warning("A stored text is damaged, and is read as empty. Check the disk.")
        return text or ""
