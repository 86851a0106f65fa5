"""Corpus files on this machine or behind an fsspec URL."""

from __future__ import annotations

import glob
import hashlib
import os
import re
import shutil
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO
from urllib.parse import unquote

from gentaxo_core.errors import GenTaxoError, InputError

START_SIZE = 8192
SETTLED_SECONDS = 3
"""File times can be this coarse, so a newer file could change again and keep its times."""
GZIP_MAGIC = b"\x1f\x8b"
_URL = re.compile(r"[a-z][a-z0-9+]+://", re.IGNORECASE)
_SECRETS = re.compile(r"(?<=://)[^/@]*@|\?[\w.-]+=.*")
_LITTER = re.compile(r"(^|/)(\.|~\$|__MACOSX/)")  # Hidden files, Excel's locks, and what macOS adds to archives.


@dataclass(frozen=True)
class Location:
    address: str
    """An absolute path, or a URL."""
    name: str
    """For messages: as the user wrote it, without any password or token."""
    label: str
    """Its path within the folder that was named."""

    @property
    def is_local(self) -> bool:
        return not _URL.match(self.address)

    @property
    def local_path(self) -> Path | None:
        """The file on this machine that holds it, which is the archive in `zip://a.xml::papers.zip`."""
        outermost = self.address if self.is_local else self.address.rpartition("::")[2].removeprefix("file://")
        return None if _URL.match(outermost) else Path(outermost)

    def stamp(self, least_size: int) -> list[object] | None:
        """What changes whenever the content does, if the file is that large and has such a thing."""
        with _reported(self.name):
            if self.is_local:
                status = Path(self.address).stat()
                settled = status.st_size >= least_size and time.time() - status.st_ctime > SETTLED_SECONDS
                return [status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns] if settled else None
            if not self.address.startswith("s3://"):
                return None
            import fsspec

            filesystem, path = fsspec.url_to_fs(self.address)
            about = filesystem.info(path, refresh=True)
            return [about["size"], about["ETag"]] if about["size"] >= least_size and about.get("ETag") else None

    def inspect(self) -> tuple[bytes, str]:
        """Enough of its start to tell the format, and a hash of all its bytes."""
        with self._open() as file:
            start = file.read(START_SIZE)
            content = hashlib.sha256(start)
            while block := file.read(2**20):
                content.update(block)
        if start.startswith(GZIP_MAGIC):
            with suppress(zlib.error):  # Its reader reports the damage.
                start = zlib.decompressobj(wbits=31).decompress(start, START_SIZE)
        # Signatures are ASCII, so without a byte-order mark and zero bytes they match in any Unicode encoding.
        return start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff"), content.hexdigest()

    @contextmanager
    def local_copy(self) -> Iterator[Path]:
        if self.is_local:
            yield Path(self.address)
            return
        with tempfile.TemporaryDirectory(prefix="gentaxo-") as folder:
            copy = Path(folder, PurePosixPath(self.label).name)
            with self._open() as remote, copy.open("wb") as local:
                shutil.copyfileobj(remote, local)
            yield copy

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        with _reported(self.name):
            if self.is_local:
                with Path(self.address).open("rb") as file:
                    yield file
            else:
                import fsspec

                filesystem, path = fsspec.url_to_fs(self.address)
                with filesystem.open(path, "rb") as file:
                    yield file


def without_secrets(text: str) -> str:
    """Without the passwords and tokens of its URLs."""
    return _SECRETS.sub("", text) if "://" in text else text


def expand(pattern: str) -> tuple[str, list[Location]]:
    """The pattern's name for messages, and its files. There is at least one."""
    if pattern.startswith("file://"):
        pattern = unquote(pattern.removeprefix("file://"))
    is_url = _URL.match(pattern)
    name = _SECRETS.sub("", pattern) if is_url else _printable(pattern)
    with _reported(name):
        files = _expand_url(pattern, name) if is_url else _expand_local(pattern)
    if not files:
        raise InputError(name, "no file matches" if glob.has_magic(name) else "there are no files in this folder")
    return name, files


def _expand_local(pattern: str) -> list[Location]:
    path = Path(pattern).expanduser()
    if not pattern or not (path.exists() or glob.has_magic(pattern)):
        raise InputError(pattern or '""', "no such file or folder")
    if path.is_file():
        return [_local(path, pattern, path.name)]
    if path.exists() and not path.is_dir():
        raise InputError(pattern, "this is a pipe or a device; save its content to a file first")
    matches = [path] if path.exists() else map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
    labels: dict[Path, str] = {}
    for match in sorted(matches):
        if match.is_dir():
            for label in glob.glob("**", root_dir=match, recursive=True):  # noqa: PTH207
                labels.setdefault(match / label, label.replace(os.sep, "/"))
        else:
            labels.setdefault(match, match.name)
    return [
        _local(file, str(file), labels[file])
        for file in sorted(labels, key=_natural_order)
        if file.is_file() and not _LITTER.search(labels[file])
    ]


def _local(path: Path, name: str, label: str) -> Location:
    return Location(str(path.absolute()), _printable(name), _printable(label))


def _printable(name: str) -> str:
    """Old archives hold file names that are not UTF-8, which could be neither printed nor stored."""
    return os.fsencode(name).decode(errors="replace")


def _expand_url(url: str, name: str) -> list[Location]:
    import fsspec

    filesystem, root = fsspec.url_to_fs(url)
    if url.startswith("http") or filesystem.isfile(root):
        return [Location(url, name, PurePosixPath(name.partition("::")[0]).name)]
    if glob.has_magic(root):
        labels = {path: PurePosixPath(path).name for path in filesystem.glob(root) if filesystem.isfile(path)}
    elif filesystem.isdir(root):
        labels = {path: path.removeprefix(root).lstrip("/") for path in filesystem.find(root)}
    else:
        raise InputError(name, "no such file or folder")
    # Rebuilding each address from the URL keeps its host and port, and any chained URL.
    scheme, _, rest = url.partition("://")
    rest, chain, outer = rest.partition("::")
    host = rest.partition(root.strip("/"))[0] if root.strip("/") else rest
    addresses = {f"{scheme}://{host}{path.lstrip('/')}{chain}{outer}": label for path, label in labels.items()}
    return [
        Location(address, _SECRETS.sub("", address), addresses[address])
        for address in sorted(addresses, key=_natural_order)
        if not _LITTER.search(addresses[address])
    ]


def _natural_order(path: Path | str) -> list[str | int]:
    """`update-2` comes before `update-10`."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]+)", str(path)))]


@contextmanager
def _reported(name: str) -> Iterator[None]:
    try:
        yield
    except GenTaxoError:
        raise
    except FileNotFoundError as error:
        raise InputError(name, "no such file or folder") from error
    except Exception as error:  # Each fsspec back end has its own errors, and names its package if that is missing.
        reason = getattr(error, "strerror", None) or _SECRETS.sub("", str(error))
        raise InputError(name, f"can't be read ({reason})") from error
