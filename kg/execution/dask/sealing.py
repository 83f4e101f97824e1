"""Scratch files that are unreadable without a key, which only the running build has."""

import contextlib
import io
import secrets
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from kg import files

_BLOCK = 16  # bytes of AES
_NONCE = 8  # the first bytes of a file, and of each of its counter blocks


@contextlib.contextmanager
def writing(path: Path, key: bytes | None) -> Iterator[Any]:
    with files.writing(path) as file:
        if key:
            file.write(nonce := secrets.token_bytes(_NONCE))
        yield _Sealed(file, key, nonce) if key else file


@contextlib.contextmanager
def reading(path: Path, key: bytes | None) -> Iterator[Any]:
    with path.open("rb") as file:
        yield _Sealed(file, key, file.read(_NONCE)) if key else file


class _Sealed(io.BufferedIOBase):
    """AES in counter mode, which can be entered anywhere: a partition reads only its own part of a file."""

    def __init__(self, file: BinaryIO, key: bytes, nonce: bytes) -> None:
        self._file, self._key, self._nonce = file, key, nonce

    def readable(self) -> bool:
        return self._file.readable()

    def writable(self) -> bool:
        return self._file.writable()

    def tell(self) -> int:
        return self._file.tell() - _NONCE

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(offset + _NONCE * (whence == io.SEEK_SET), whence) - _NONCE

    def read(self, size: int | None = -1) -> bytes:
        return self._cipher()(self._file.read(-1 if size is None else size))

    def write(self, data: Any) -> int:
        return self._file.write(self._cipher()(memoryview(data).cast("B")))

    def _cipher(self) -> Callable[[Any], bytes]:
        """For the bytes from here on. The same step seals and opens."""
        from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

        block, skipped = divmod(self.tell(), _BLOCK)
        counter = modes.CTR(self._nonce + block.to_bytes(_BLOCK - _NONCE))
        stream = Cipher(algorithms.AES(self._key), counter).encryptor()
        stream.update(bytes(skipped))
        return stream.update
