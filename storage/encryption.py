"""The key, and the one column type in which all students' text is stored."""

import base64
import hmac
import os
from pathlib import Path
from weakref import WeakKeyDictionary

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from sqlalchemy import Dialect, LargeBinary, TypeDecorator

_FORMAT = b"\x01"
_NONCE_BYTES = 12
_KEY_BYTES = 32


class Cipher:
    def __init__(self, key: bytes) -> None:
        if len(key) != _KEY_BYTES:
            raise ValueError("wrong key length")
        self._aes = AESGCM(hmac.digest(key, b"text", "sha256"))
        self._fingerprint_key = hmac.digest(key, b"fingerprint", "sha256")

    @classmethod
    def read(cls, file: Path) -> "Cipher":
        return cls(base64.urlsafe_b64decode(file.read_bytes()))

    @classmethod
    def create(cls, file: Path) -> "Cipher":
        key = os.urandom(_KEY_BYTES)
        with open(file, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as out:
            out.write(base64.urlsafe_b64encode(key) + b"\n")
            out.flush()
            os.fsync(out.fileno())
        return cls(key)

    def encrypt(self, text: str) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return _FORMAT + nonce + self._aes.encrypt(nonce, text.encode(errors="replace"), _FORMAT)

    def decrypt(self, stored: bytes) -> str:
        nonce, sealed = stored[1 : 1 + _NONCE_BYTES], stored[1 + _NONCE_BYTES :]
        return self._aes.decrypt(nonce, sealed, stored[:1]).decode()

    def fingerprint(self, text: str) -> str:
        """Equal for equal text, and no help in guessing it without the key."""
        return hmac.digest(self._fingerprint_key, text.encode(errors="replace"), "sha256").hex()[:32]


# A column type is shared by every engine, and all it is told of the engine is its dialect.
CIPHER_OF: WeakKeyDictionary[Dialect, Cipher] = WeakKeyDictionary()


class EncryptedText(TypeDecorator[str]):
    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> bytes | None:
        return None if value is None else CIPHER_OF[dialect].encrypt(value)

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> str | None:
        return None if value is None else CIPHER_OF[dialect].decrypt(value)
