"""Finding a backbone's weights, without loading torch once they are known."""

import hashlib
import logging
import re
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

lazy import huggingface_hub as hub

from texsense.errors import BadInput
from texsense.vision.backbones.records import fingerprint, remembered
from texsense.vision.backbones.spec import BackboneSpec, WeightsUnavailable
lazy from texsense.vision.backbones.network import published_config

HUB_FILE = "model.safetensors"
HUB_TIMEOUT_SECONDS = 5

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Publication:
    repository: str | None
    licence: str


def find_publication(name: str, cache_dir: Path) -> Publication:
    def ask_timm() -> dict[str, str | None]:
        config = published_config(name)
        return {"repository": config.hf_hub_id, "licence": config.license or "unknown"}

    record = cache_dir / "publications" / f"{fingerprint(name, version('timm'))}.json"
    return Publication(**remembered(record, ask_timm))


def find_weights(spec: BackboneSpec, cache_dir: Path) -> Path:
    if spec.weights is None:
        return _fetch(spec.name, find_publication(spec.name, cache_dir).repository, cache_dir)
    if not spec.weights.is_file():
        raise BadInput(
            f"There is no weights file at {spec.weights}.",
            field="weights",
            mend="Give the path of a safetensors file or a torch checkpoint.",
        )
    return spec.weights


def digest_weights(file: Path, cache_dir: Path) -> str:
    def read() -> str:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    stat = file.stat()
    identity = fingerprint(file.resolve(), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    return str(remembered(cache_dir / "digests" / f"{identity}.json", read))


def is_damaged(file: Path, cache_dir: Path) -> bool:
    """Known only of a file that is named for its digest, as the hub's and the library's are."""
    named = file.resolve().stem
    return bool(re.fullmatch("[0-9a-f]{64}", named)) and named != digest_weights(file, cache_dir)


def _fetch(name: str, repository: str | None, cache_dir: Path) -> Path:
    if repository is None:
        raise _unavailable(name, "they are not on the model hub")
    cached = hub.try_to_load_from_cache(repository, HUB_FILE)
    if isinstance(cached, str):
        if not is_damaged(Path(cached), cache_dir):
            return Path(cached)
        logger.warning("%s is damaged, and will be downloaded again", cached)
    file = _download(name, repository, again=isinstance(cached, str))
    if is_damaged(file, cache_dir):
        raise _unavailable(name, "their download was damaged")
    return file


def _download(name: str, repository: str, *, again: bool) -> Path:
    try:
        # A download retries for half a minute when there is no network; this fails at once.
        hub.get_hf_file_metadata(hub.hf_hub_url(repository, HUB_FILE), timeout=HUB_TIMEOUT_SECONDS)
        return Path(hub.hf_hub_download(repository, HUB_FILE, force_download=again))
    except hub.errors.OfflineModeIsEnabled as error:
        raise _unavailable(name, "HF_HUB_OFFLINE is set") from error
    except hub.errors.HfHubHTTPError as error:
        status = error.response.status_code
        raise _unavailable(name, f"the model hub refused them (HTTP {status})") from error
    # The type of a network error depends on the HTTP library of the client's release.
    except Exception as error:
        raise _unavailable(name, f"the download failed ({error})") from error


def _unavailable(name: str, reason: str) -> WeightsUnavailable:
    return WeightsUnavailable(
        f"The weights of {name} are not on this machine, and {reason}.",
        field="weights",
        mend="Try again when the hub can be reached, or give a local weights file.",
    )
