"""What `texsense doctor` reports. It holds no secret, so it can go into a bug report."""

import platform
from importlib.metadata import version
from typing import Any

from texsense.catalog.browse import list_textures
from texsense.runtime.jobs.queue import worker_is_up
from texsense.runtime.library import Library
from texsense.vision.backbones.doctor import describe_inference


def diagnose(library: Library) -> dict[str, Any]:
    settings = library.settings
    storage = settings.storage_url or "the data folder"
    return {
        "version": f"Texsense {version('texsense')} on Python {platform.python_version()}",
        "data_folder": str(settings.data_dir),
        "database": library.database.url.set(query={}).render_as_string(hide_password=True),
        "storage": storage.rpartition("@")[2].partition("?")[0],
        "textures": list_textures(library, limit=0)[0],
        "worker": "running" if worker_is_up(library) else "none; commands run their own jobs",
        "inference": describe_inference(
            device=settings.device, exact=settings.float32, cache_dir=settings.data_dir / "cache"
        ),
    }
