"""The file store in an S3 bucket. Each operation on a usual file is one request."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from io import BytesIO
from itertools import chain
from typing import Any, BinaryIO

from aiohttp import ClientError as TransferError
from botocore.exceptions import BotoCoreError, NoCredentialsError
from botocore.parsers import ResponseParserError
from s3fs import S3FileSystem

from texsense.errors import BadInput, Unavailable
from texsense.runtime.failures import StoreFailure
from texsense.runtime.settings import Settings
from texsense.runtime.store import FileStore
from texsense.runtime.windows import BLOCK, open_window

_URL = re.compile(r"s3a?://([\w.-]+)(/[^?#]*)?")
_PART_BYTES = 16 * 2**20
_REQUESTS_AT_ONCE = 16
_CLIENT_CONFIG = {
    "max_pool_connections": 4 * _REQUESTS_AT_ONCE,
    "retries": {"mode": "standard", "total_max_attempts": 3},
    # Many servers that speak S3 don't know the checksums that botocore adds by default.
    "request_checksum_calculation": "when_required",
    "response_checksum_validation": "when_required",
    # "auto", from someone's AWS settings, would ask the metadata service for the region.
    "defaults_mode": "legacy",
}
# By S3's error code: the setting at fault, and the cause. No value is shown, nor the server's text.
_REFUSALS = {
    "NoSuchBucket": ("STORAGE_URL", "The S3 bucket doesn't exist."),
    "InvalidBucketName": ("STORAGE_URL", "The S3 bucket's name is not valid."),
    "InvalidAccessKeyId": ("S3_ACCESS_KEY", "The S3 server doesn't know the access key."),
    "SignatureDoesNotMatch": ("S3_SECRET_KEY", "The S3 server refused the secret key."),
    "AccessDenied": ("S3_ACCESS_KEY", "The S3 key may not list, read, write or delete there."),
    "403": ("S3_ACCESS_KEY", "The S3 server refused the key."),
    "AuthorizationHeaderMalformed": ("S3_REGION", "The S3 bucket is in another region."),
    "PermanentRedirect": ("S3_REGION", "The S3 bucket is in another region."),
}
# No answer, a busy server, or a proxy that has none behind it.
_AWAY = (None, "SlowDown", "ServiceUnavailable", "RequestTimeout", "502", "503", "504")


class S3Store(FileStore):
    def __init__(self, settings: Settings) -> None:
        if not (url := _URL.fullmatch(settings.storage_url or "")):
            raise BadInput(
                "TEXSENSE_STORAGE_URL doesn't name a bucket.",
                field="TEXSENSE_STORAGE_URL",
                mend="Use s3://bucket or s3://bucket/folder. Keys have settings of their own.",
            )
        self._bucket = url[1]
        self._prefix = "".join(f"{part}/" for part in (url[2] or "").split("/") if part)
        self._options = _client_options(settings)
        self._clients: dict[int, S3FileSystem] = {}

    def exists(self, key: str) -> bool:
        with suppress(FileNotFoundError):
            return bool(self._call("head_object", key))
        return False

    def has_folder(self, folder: str) -> bool:
        return bool(self._list(folder, MaxKeys=1).get("Contents"))

    def keys_in(self, folder: str) -> list[str]:
        pages = [self._list(folder)]
        while token := pages[-1].get("NextContinuationToken"):
            pages.append(self._list(folder, ContinuationToken=token))
        found = (each["Key"] for page in pages for each in page.get("Contents", ()))
        return sorted(key.removeprefix(self._prefix) for key in found if not key.endswith("/"))

    def open(self, key: str) -> BinaryIO:
        if len(head := self.read(key, 0, BLOCK)) < BLOCK:
            return BytesIO(head)

        def read_range(start: int, end: int) -> bytes:
            return head[start:end] if end <= BLOCK else self.read(key, start, end)

        return open_window(read_range, 0, self._call("head_object", key)["ContentLength"])

    def read(self, key: str, start: int | None = None, end: int | None = None) -> bytes:
        path = f"{self._bucket}/{self._prefix}{key}"
        with suppress(EOFError), _explained():
            return bytes(self._client().cat_file(path, start=start, end=end))
        return b""

    def write_chunks(self, key: str, chunks: Iterable[bytes], *, derived: bool = False) -> None:
        """Not through fsspec's open(), which publishes what it has got when its source fails."""
        parts = _in_parts(chunks)
        if len(first := next(parts, b"")) < _PART_BYTES:
            self._call("put_object", key, Body=first)
            return
        upload = self._call("create_multipart_upload", key)["UploadId"]
        call = partial(self._call, key=key, UploadId=upload)
        try:
            sent = [
                {"PartNumber": n, "ETag": call("upload_part", PartNumber=n, Body=part)["ETag"]}
                for n, part in enumerate(chain([first], parts), 1)
            ]
            call("complete_multipart_upload", MultipartUpload={"Parts": sent})
        except BaseException:
            with suppress(StoreFailure):
                call("abort_multipart_upload")
            raise

    def delete(self, key: str) -> None:
        with suppress(FileNotFoundError):
            self._call("delete_object", key)

    def delete_folder(self, folder: str) -> None:
        self.delete_all(self.keys_in(folder))

    def clear_drafts(self) -> None:
        """The bucket's lifecycle rule clears unfinished multipart uploads."""

    def _for_each[T](self, work: Callable[[str], T], keys: Iterable[str]) -> list[T]:
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            return list(pool.map(work, keys))

    def _call(self, operation: str, key: str, **parameters: Any) -> Any:
        with _explained():
            return self._client().call_s3(
                operation, Bucket=self._bucket, Key=self._prefix + key, **parameters
            )

    def _list(self, folder: str, **parameters: Any) -> Any:
        with _explained(may_be_absent=False):
            return self._client().call_s3(
                "list_objects_v2",
                Bucket=self._bucket,
                Prefix=f"{self._prefix}{folder}/",
                **parameters,
            )

    def _client(self) -> S3FileSystem:
        """A forked child has its parent's connections, but not the thread that serves them."""
        if os.getpid() not in self._clients:
            client = S3FileSystem(**self._options)
            client.retries = 1  # its tries would multiply botocore's
            self._clients.setdefault(os.getpid(), client)
        return self._clients[os.getpid()]


def _client_options(settings: Settings) -> dict[str, Any]:
    key, secret = settings.s3_access_key, settings.s3_secret_key
    options = {
        "endpoint_url": settings.s3_endpoint,
        "client_kwargs": {"region_name": settings.s3_region},
        "config_kwargs": _CLIENT_CONFIG,
        "max_concurrency": 1,  # or each read begins by asking for the size
        "use_listings_cache": False,
        "skip_instance_cache": True,
    }
    if key and secret:
        given = {"key": key.get_secret_value().strip(), "secret": secret.get_secret_value().strip()}
        if all(given.values()):
            return options | given
    elif settings.s3_aws_credentials and not key and not secret:
        return options
    raise BadInput(
        "An S3 store needs TEXSENSE_S3_ACCESS_KEY and TEXSENSE_S3_SECRET_KEY.",
        field="TEXSENSE_S3_SECRET_KEY" if key else "TEXSENSE_S3_ACCESS_KEY",
        mend="Set both, or set TEXSENSE_S3_AWS_CREDENTIALS=true to use this machine's AWS role.",
    )


def _in_parts(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """All of one size but the last, as some servers require."""
    held = bytearray()
    for chunk in chunks:
        held += chunk
        while len(held) >= _PART_BYTES:
            yield bytes(held[:_PART_BYTES])
            del held[:_PART_BYTES]
    if held:
        yield bytes(held)


@contextmanager
def _explained(*, may_be_absent: bool = True) -> Iterator[None]:
    """Only an absent key is an OSError, so that no caller takes an outage for a lost file."""
    try:
        yield
    except (OSError, BotoCoreError, TransferError, ResponseParserError) as error:
        answer = getattr(error.__cause__, "response", None)
        code = answer["Error"].get("Code") if isinstance(answer, dict) else None
        if may_be_absent and code in ("NoSuchKey", "404"):
            raise FileNotFoundError("There is no such file in the store") from None
        if code == "InvalidRange":
            raise EOFError from None
        may_pass = code in _AWAY and not isinstance(error, NoCredentialsError)
        raise StoreFailure(_failure(error, code), may_pass) from None


def _failure(error: Exception, code: str | None) -> Unavailable:
    if code in _REFUSALS:
        setting, cause = _REFUSALS[code]
        return Unavailable(cause, field=f"TEXSENSE_{setting}", mend=f"Check TEXSENSE_{setting}.")
    if isinstance(error, NoCredentialsError):
        return Unavailable(
            "This machine has no AWS credentials.",
            field="TEXSENSE_S3_AWS_CREDENTIALS",
            mend="Set TEXSENSE_S3_ACCESS_KEY and TEXSENSE_S3_SECRET_KEY.",
        )
    what = f"answered with the error {code}" if code else f"can't be used ({type(error).__name__})"
    return Unavailable(
        f"The S3 server {what}.",
        field="TEXSENSE_S3_ENDPOINT",
        mend="Check TEXSENSE_S3_ENDPOINT, and that the server is running and has room.",
    )
