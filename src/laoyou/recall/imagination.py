"""A query as a vector among pictures, in either language."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from laoyou.language.gloss import glossed
from laoyou.language.script import HAN, fold
from laoyou.models.lazy import Lazy
from laoyou.models.network import Vector
from laoyou.models.picture import PictureModel
from laoyou.models.text import TextModel

GLOSS, CHINESE = 0.6, 0.75
"""The two together find more photos than either. At these weights their sum has the range of English."""
LATER_SENSE = 0.004
# What any Chinese phrase has in common with these says only that it is Chinese.
_ANYTHING = """一个人在公园里散步 两个孩子在吃饭 桌子上的蛋糕 一只猫趴在沙发上 海边的日落
穿红衣服的女人 停在路边的汽车 正在唱歌的男人 山上的房子 一群人在开会 湖里的鸭子
老人在下棋 开满花的树 骑自行车的男孩 夜晚的街道 一只小狗在睡觉"""
_ASKING = re.compile(
    r"请|帮我|给我看看?|找[一到出找]?下?|搜索?一?下?|我(?:发|拍|给你看)过?的|[那这哪]一?[张段]|在哪[儿里]?"
    r"|(?:视频|录像)[里中]?有?|的?(?:照片|图片|相片|镜头|画面|片段|部分|地方)[里中上]?"
    r"|\b(?:please|find|show me|search for|look for|where is|which|i (?:sent|showed|took)(?: you)?)\b"
    r"|\b(?:(?:the|a|that|my) )?(?:part|bit|scene|photo|picture|pic|image|video|clip)s?\b"
    r"(?: (?:of|with|where)\b)?"
)


class Imagination:
    def __init__(self, model: PictureModel, text_model: Lazy[TextModel]) -> None:
        self._model, self._text_model = model, text_model
        self._anything = model.imagine_once([f"{phrase}。" for phrase in _ANYTHING.split()]).mean(axis=0)
        model.imagine(glossed("猫", self._sense))  # loads all that the first search would wait for
        self._known_sense = lru_cache(20_000)(self._sense)

    def __call__(self, query: str) -> Vector | None:
        """None if it asks for a picture, and says nothing of what is in it."""
        scene = " ".join(_ASKING.sub(" ", fold(query[:200])).split()).strip(" ,.?!。")
        if not re.search(r"\w", scene):
            return None
        if not re.search(f"[{HAN}]", scene):
            return self._english(scene)
        english = glossed(scene, lambda word, senses: self._known_sense(word, tuple(senses)))
        own: Vector = CHINESE * (self._model.imagine(f"{scene.replace(' ', '')}。") - self._anything)
        return own + GLOSS * self._english(english)

    def _english(self, scene: str) -> Vector:
        return self._model.imagine(f"{scene}." if " " in scene else f"a photo of {scene}.")

    def _sense(self, word: str, senses: Sequence[str]) -> str:
        model = self._text_model.if_soon()
        if model is None or len(senses) == 1:
            return senses[0]
        vectors = model.embed([word, *senses])
        return senses[int(np.argmax(vectors[1:] @ vectors[0] - LATER_SENSE * np.arange(len(senses))))]
