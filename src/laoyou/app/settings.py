"""What the operator can set, as `LAOYOU_…` variables or as keywords to `Laoyou`."""

from pathlib import Path
from typing import Any, Literal, Self

from platformdirs import user_cache_path, user_data_path
from pydantic import DirectoryPath, Field, HttpUrl, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from laoyou.domain.errors import Invalid
from laoyou.domain.messages import Language
from laoyou.llm.providers import ProviderName


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="LAOYOU_", env_ignore_empty=True, frozen=True)

    data: Path = Field(default_factory=lambda: user_data_path("laoyou", appauthor=False))
    api_key: SecretStr | None = Field(None, min_length=8)
    secret: SecretStr | None = None

    llm_url: HttpUrl | None = None
    llm_model: str | None = None
    llm_key: SecretStr | None = None
    llm_seconds: float = Field(120, gt=0, le=86_400)
    llm_provider: ProviderName | None = None
    llm_thinking: bool = False
    extract_model: str | None = None
    vision_model: str | None = None
    persona: str | None = None
    language: Language = "zh"

    face_model: str | None = None
    away_seconds: float = Field(5, gt=0, le=600)
    expire_days: float | None = Field(None, ge=1, le=36_500)

    speech_model: Literal["whisper-tiny", "whisper-base", "whisper-small", "whisper-medium"] = "whisper-small"

    models: DirectoryPath | None = None
    cache: Path = Field(default_factory=lambda: user_cache_path("laoyou", appauthor=False) / "models")

    refresh_turns: int = Field(10, ge=1, le=200)
    idle_seconds: float = Field(300, gt=0, le=86_400)
    block_tokens: int = Field(1_000, ge=200)
    working_tokens: int = Field(1_500, ge=100)
    index_mb: int = Field(256, ge=1)
    token_seconds: float = Field(7_200, gt=0, le=366 * 86_400)

    database_url: SecretStr | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if bool(self.llm_url) != bool(self.llm_model):
            raise ValueError("LAOYOU_LLM_URL and LAOYOU_LLM_MODEL go together. Set both, or neither")
        if (self.vision_model or self.extract_model) and not self.llm_url:
            raise ValueError(
                "LAOYOU_VISION_MODEL and LAOYOU_EXTRACT_MODEL are models at LAOYOU_LLM_URL. Set that too"
            )
        if self.database_url:  # or the operator would back up a database that holds nothing
            raise ValueError("this version stores in SQLite only. Unset LAOYOU_DATABASE_URL")
        return self


def load(**given: Any) -> Settings:
    try:
        return Settings(**given)
    except ValidationError as error:
        causes = [
            f"LAOYOU_{str(fault['loc'][0]).upper()}: {fault['msg']}." if fault["loc"] else f"{fault['msg']}."
            for fault in error.errors()
        ]
        raise Invalid(" ".join(causes).replace("Value error, ", "")) from None
