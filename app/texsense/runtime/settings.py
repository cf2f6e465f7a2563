"""Every setting, read from TEXSENSE_* variables. docs/settings.md describes them."""

from pathlib import Path
from typing import Literal

import platformdirs
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from texsense.errors import BadInput


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TEXSENSE_", env_ignore_empty=True, frozen=True)

    data_dir: Path = platformdirs.user_data_path("texsense", appauthor=False)
    database_url: str | None = None
    storage_url: str | None = None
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


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problem = error.errors()[0]
        name = f"TEXSENSE_{str(problem['loc'][0]).upper()}"
        raise BadInput(f"{name}: {problem['msg']}.", field=name, mend="Fix or unset it.") from None
