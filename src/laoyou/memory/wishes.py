"""Whether a person is asking, in the chat, for something to be forgotten.

A false alarm loses a memory, so “forget it”, “don't forget that” and 你把我生日忘了 are not wishes.
"""

import re
from dataclasses import dataclass

from laoyou.language.script import fold
from laoyou.language.sentences import sentences

_HINT = re.compile(r"[忘删记記刪]|[没沒][说說]|forget|remember|memory|scratch|strike|record", re.IGNORECASE)
_LEAD = (
    r"(?:^|[,:] )(?:(?:oh|ok|okay|no|wait|actually|sorry|hey|and|but|so|just|please)\W+){0,3}"
    r"(?:(?:can|could|would|will) you |i(?: want| need|'d like) you to )?(?:please |just ){0,2}"
)
_TOLD = r"i(?:'ve)? (?:just |ever )?(?:said|told you|mentioned)"
_THAT = rf"(?:that|this|that last part|(?:what|that|everything) {_TOLD}|{_TOLD} (?:that|this))"
_MINE = r"(?:my|our|i|we|where i|how old i)\b[^,]+?|everything|me"
_END = r"(?:,? (?:please|for me|ok|okay|thanks|will you)){0,2}\W*$"
_ENGLISH = [
    rf"(?:forget|(?:don't|do not) record) (?:about )?{_THAT}(?:{_END}|,)",
    rf"(?:(?<=please )(?:don't|do not) remember {_THAT}|(?:don't|do not) remember this){_END}",
    rf"(?:scratch|strike) that{_END}",
    rf"(?:delete|erase|remove|wipe) (?:{_THAT}|(?P<about>[^,]+?))(?: from (?:your )?| )memory{_END}",
    rf"forget (?:what|everything|anything|that)? ?{_TOLD} (?:about )?(?P<about>[^,]+?){_END}",
    rf"forget (?:that |(?:all |everything )?about )?(?P<about>{_MINE}){_END}",
]
_OPENING = (
    r"(?:^|[, ])(?:算了|对了|那么?|还是)?(?P<asked>请你?|麻烦你?|帮我|你?能不能|你?可以|我[想希]望?让?你)?"
)
_THIS = (
    r"(?:我?刚[才刚]?(?:我?(?:说|讲|告诉你)的)?[这那]?[个些句件条]?(?:话|事情?|内容)?"
    r"|我说的话?|[这那][个些句件条事](?:话|事情?|记忆)?|它|上一句话?)"
)
_CLOSE = r"(?:,?(?:吧|啊|哦|好吗|行吗|好不好|谢谢)){0,2}\W*$"
_ERASED = r"(?:忘掉|从记忆里删[掉除了]|忘[了记](?(asked)|(?=吧)))"
"""忘了 also says “I forgot”, so it counts only with a please."""
_CHINESE = [
    rf"你?(?:忘掉{_THIS}|(?:删掉|删除)[这那]条记忆|把{_THIS}都?给?{_ERASED}|就?当我没说过?)(?:{_CLOSE}|吧?,)",
    rf"你?(?:{_THIS},?)?你?就?(?:别|不要|不用)记(?:住|下来?|着)?(?:{_THIS})?了?{_CLOSE}",
    rf"你?忘[了记]{_THIS}(?(asked)|(?=吧)){_CLOSE}",
    rf"(?:忘掉|忘[了记](?=(?(asked)|[^,]*吧)))(?P<about>(?:关于|我|刚才|所有|一切)[^,]*?)(?<![了吗]){_CLOSE}",
    rf"把(?P<about>(?:关于|我|刚才)[^,]*?)都?给?{_ERASED}{_CLOSE}",
    rf"(?:删掉|删除)(?P<about>[^,]+?)的记忆{_CLOSE}",
]
_PATTERNS = [*(re.compile(_LEAD + p) for p in _ENGLISH), *(re.compile(_OPENING + p) for p in _CHINESE)]
_FRAME = re.compile(
    r"关于|刚才|所有|一切|(?:跟你|和你)?(?:说|讲|提)[过到]?的?|告诉你的?|[这那]件?事[情儿]?|的事[情儿]?$|\b(?:everything|fact|thing)\b"
)
_EVERYTHING = re.compile(r"everything i (?!just)")


@dataclass(frozen=True, slots=True)
class Wish:
    sentence: str
    about: str | None
    """None for “that”: what was said just before."""
    is_about_itself: bool
    """Something was told in the same message, before the wish."""


def find(text: str) -> Wish | None:
    if not _HINT.search(text):
        return None
    for place, sentence in enumerate(sentences(text)):
        folded = fold(sentence)
        for pattern in _PATTERNS:
            if match := pattern.search(folded):
                about = match.groupdict().get("about") or ("" if _EVERYTHING.search(folded) else None)
                told = " ".join([*sentences(text)[:place], folded[: match.start()]])
                return Wish(
                    sentence, about and _FRAME.sub(" ", about), len(re.findall(r"[a-z]+|\w", fold(told))) > 4
                )
    return None
