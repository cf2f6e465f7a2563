"""Every setting, read from TEXSENSE_* variables. docs/settings.md describes them."""

import re
from pathlib import Path
from typing import Literal

import platformdirs
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_core import PydanticCustomError
from pydantic_settings import BaseSettings, SettingsConfigDict

from texsense.errors import BadInput

_ENDPOINT = re.compile(r"https?://([a-zA-Z0-9.-]+|\[[\w:]+])(:\d{1,5})?(/[\w/-]*)?")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TEXSENSE_", env_ignore_empty=True, frozen=True)

    data_dir: Path = platformdirs.user_data_path("texsense", appauthor=False)
    database_url: str | None = Field(default=None, repr=False)
    storage_url: str | None = Field(default=None, repr=False)
    s3_endpoint: str | None = None
    s3_region: str | None = Field(default=None, pattern=r"^[a-zA-Z0-9-]+$")
    s3_access_key: SecretStr | None = None
    s3_secret_key: SecretStr | None = None
    s3_aws_credentials: bool = False
    token: SecretStr | None = None
    public_search: bool = False
    public_downloads: bool = False
    public_classify: bool = False
    max_upload_mb: int = Field(default=4096, ge=1)
    requests_per_minute: int = Field(default=60_000, ge=1)
    log_level: Literal["info", "warning", "error"] = "warning"
    device: str = Field(default="auto", pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")
    float32: bool = False
    model_memory_mb: int = Field(default=4096, ge=1)
    estimate_features: Literal["backbone", "measures"] = "backbone"

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return path.expanduser().resolve()

    @field_validator("s3_endpoint")
    @classmethod
    def _plain_url(cls, url: str | None) -> str | None:
        if url and not _ENDPOINT.fullmatch(url):
            raise PydanticCustomError("url", "Input should be like https://host:port, with no key")
        return url


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problem = error.errors()[0]
        name = f"TEXSENSE_{str(problem['loc'][0]).upper()}"
        raise BadInput(f"{name}: {problem['msg']}.", field=name, mend="Fix or unset it.") from None
