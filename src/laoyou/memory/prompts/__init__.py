"""Prompts and phrases, each in Chinese and in English."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import get_args

from laoyou.domain.messages import Language


@cache
def prompt(name: str, language: Language) -> str:
    return files(__name__).joinpath(f"{name}.{language}.md").read_text("utf-8").strip()


@cache
def _phrases(language: Language) -> dict[str, str]:
    return tomllib.loads(files(__name__).joinpath(f"phrases.{language}.toml").read_text("utf-8"))


def phrase(key: str, language: Language, **values: object) -> str:
    return _phrases(language)[key].format(**values)


def unquoted(text: str) -> str:
    """A fact that was kept word for word, without the “The user said” before it."""
    for language in get_args(Language):
        for role in ("user", "assistant"):
            text = text.removeprefix(phrase(f"{role}_said", language, quote=""))
    return text
