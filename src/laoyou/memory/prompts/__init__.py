"""Prompts and phrases, each in Chinese and in English."""

import tomllib
from functools import cache
from importlib.resources import files

from laoyou.domain.messages import Language


@cache
def prompt(name: str, language: Language) -> str:
    return files(__name__).joinpath(f"{name}.{language}.md").read_text("utf-8").strip()


@cache
def _phrases(language: Language) -> dict[str, str]:
    return tomllib.loads(files(__name__).joinpath(f"phrases.{language}.toml").read_text("utf-8"))


def phrase(key: str, language: Language, **values: object) -> str:
    return _phrases(language)[key].format(**values)
