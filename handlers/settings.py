import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict, SettingsError

from memory.errors import Refused

Names = Annotated[
    tuple[str, ...],
    NoDecode,
    BeforeValidator(lambda v: v.replace(",", " ").split() if isinstance(v, str) else v),
]


class Settings(BaseSettings):
    """Read from the environment, then from `.env`. docs/reference.md describes each."""

    model_config = SettingsConfigDict(
        env_prefix="HOTSTOVE_",
        env_file=".env",
        env_ignore_empty=True,
        extra="ignore",
        populate_by_name=True,
    )

    slack_bot_token: SecretStr | None = Field(None, alias="SLACK_BOT_TOKEN")
    slack_app_token: SecretStr | None = Field(None, alias="SLACK_APP_TOKEN")
    slack_signing_secret: SecretStr | None = Field(None, alias="SLACK_SIGNING_SECRET")
    slack_api_url: str = "https://slack.com/api/"
    command: str = Field("/hotstove", pattern=r"^/[\w-]+$")
    keepers: Names = ()

    groq_api_key: SecretStr | None = Field(None, alias="GROQ_API_KEY")
    groq_base_url: str | None = Field(None, alias="GROQ_BASE_URL")
    models: Names = ("openai/gpt-oss-120b", "openai/gpt-oss-20b")
    tokens_per_minute: int = Field(8_000, ge=4_000)
    tokens_per_day: int = Field(200_000, ge=4_000)
    llm_deadline: float = Field(20, gt=0, le=600)  # seconds

    hindsight_url: str | None = Field(None, alias="HINDSIGHT_URL")
    hindsight_api_key: SecretStr | None = Field(None, alias="HINDSIGHT_API_KEY")
    hindsight_full_llm: bool = False

    data_dir: Path = Path("~/.local/share/hotstove")
    database_url: SecretStr | None = None
    keep_days: int = Field(30, ge=1)

    secret_patterns: re.Pattern[str] | None = None  # not JSON, whose backslashes .env would eat
    aliases: dict[str, str] = {}
    vocabulary: Path | None = None

    host: str = "127.0.0.1"
    port: int = Field(3000, ge=0, le=65535)
    api_token: SecretStr | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("secret_patterns")
    @classmethod
    def _is_no_list(cls, pattern: re.Pattern[str] | None) -> re.Pattern[str] | None:
        """A JSON list also compiles, as a set of characters that masks the wrong things."""
        if pattern and re.fullmatch(r'\[\s*".*"\s*\]', pattern.pattern):
            raise ValueError("give one regular expression, with | between patterns, and no list")
        return pattern

    @property
    def folder(self) -> Path:
        return self.data_dir.expanduser().resolve()


def variable(field: str) -> str:
    """The environment variable behind a field."""
    known = Settings.model_fields.get(field)
    return (known.alias or f"HOTSTOVE_{field.upper()}") if known else field


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise Refused(f"{variable(str(first['loc'][0]))}: {first['msg']}.") from None
    except SettingsError:
        raise Refused('HOTSTOVE_ALIASES must be JSON: {"orders": "order-api"}.') from None


def reveal(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None
