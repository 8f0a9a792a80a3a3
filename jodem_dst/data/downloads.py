"""Checked downloads into the user's cache."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from jodem_dst.errors import JodemError
from jodem_dst.utils.files import cache_folder


@dataclass(frozen=True)
class Remote:
    """A public file. `name` is its path in the cache, in a data folder and on a mirror."""

    name: str
    url: str
    sha256: str | None = None
    git_blob: str | None = None
    """The file's id in its publisher's repository, which serves where no SHA-256 is known."""

    def fetch(self) -> Path:
        """Return the cached file, which is downloaded first if it is absent or altered."""
        import pooch

        mirror = os.environ.get("JODEM_MIRROR")
        url = f"{mirror.rstrip('/')}/{self.name}" if mirror else self.url
        target = cache_folder() / "data" / self.name
        if target.exists() and not self._has_blob_id(target):
            target.unlink()
        pooch.get_logger().setLevel("WARNING")
        downloader = pooch.HTTPDownloader(progressbar=True, timeout=30)
        try:
            pooch.retrieve(url, self.sha256, target.name, target.parent, downloader=downloader)
            if not self._has_blob_id(target):
                target.unlink()
                raise ValueError
        except OSError as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            raise JodemError(
                f"Cannot download {url} ({f'HTTP {status}' if status else type(error).__name__}). "
                "Check the connection, or set JODEM_MIRROR to a server that has the file."
            ) from None
        except ValueError:
            raise JodemError(
                f"{url} does not have the expected checksum, so it was discarded. Try again later."
            ) from None
        return target

    def _has_blob_id(self, path: Path) -> bool:
        if self.git_blob is None:
            return True
        data = path.read_bytes()
        return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest() == self.git_blob
