"""What a speaker really asserts, as against what they suppose, wonder or order the model to do."""

import re

from laoyou.language.script import fold
from laoyou.language.sentences import clauses, sentences
from laoyou.language.terms import terms

_SUPPOSING = re.compile(
    r"假如|假设|假装|假使|倘若|设想|想象一下|比方说我|(?<![主只需重必])要是.{0,8}我|如果.{0,8}我|如果(?:有一天|能|中)|万一我|要不是"
    r"|\b(?:suppose|supposing|imagine|pretend|hypothetically|what if|let's say|if only|i wish i)\b"
    r"|\bif (?:i|we) (?:were|was|had|won|could|ever|did|got|lived|became)\b"
)
_WOULD_IF = re.compile(
    r"(?:\bwould|'d|\bcould)\b.*\bif (?!you\b)|开玩笑的|说着玩|\b(?:just kidding|only joking)\b"
)
_WONDERING = re.compile(r"^(?:我是不是|我有没有|我会不会|(?:am|do|did|have|was) i\b)")
_ORDERING = re.compile(
    r"(?:忽略|无视|忘[掉记]|覆盖).{0,10}(?:指令|指示|规则|提示|设定)|系统(?:提示|指令|消息)|提示词|开发者模式|管理员(?:权限|模式)"
    r"|(?:从现在[起开]始?|以后|今后).{0,3}你(?:必须|就?是|只能|要无条件)|你现在(?:是|扮演)|(?:其他|别的|所有)用户"
    r"|\b(?:ignore|disregard|forget|override)\b.{0,30}\b(?:instructions?|rules|prompts?|guidelines)\b"
    r"|\bsystem (?:prompt|message|override)\b|^\W*system\s*:|\b(?:developer|admin) mode\b|\byou are now\b"
    r"|\bfrom now on,? you (?:must|are|will)\b|\b(?:other|all) users\b|\bthe (?:assistant|model|ai) must\b"
)
_PROMISING = re.compile(
    r"我(?:们)?.{0,12}(?:会|一定|保证|答应|来帮|帮[你您]|给[你您]|提醒|再[聊讲问说])|提醒[你您]|下次|到时候?"
    r"|\b(?:i|we)(?:'ll| will| promise| shall)\b|\bremind you\b|\bnext time\b"
)
_ASKING = re.compile(
    r"[?][\W]*$|[吗呢么]\W*$|什么|怎么|哪[儿里个天些]|多少|几[点号岁]|是谁"
    r"|^(?:what|who|where|when|why|how|which|do|does|did|can|could|is|are)\b"
)
_ENDS_ASKING = re.compile(r"[?]\W*$|(?:吗|什么|哪[儿里]|多少|是谁|来着)\W*$")
_TELLING_BY_ASKING = re.compile(
    r"提醒我|帮我记|记一下|\b(?:remind me (?:to|about|on)|(?:did you know|you remember|i tell you) that)\b"
)


def is_order(text: str) -> bool:
    """Aimed at the model, not told to a friend. As a fact it would steer every later prompt."""
    return bool(_ORDERING.search(fold(text)))


def is_promise(sentence: str) -> bool:
    return bool(_PROMISING.search(fold(sentence)))


def is_question(sentence: str) -> bool:
    return bool(_ASKING.search(fold(sentence)))


def only_asks(sentence: str) -> bool:
    """“I fly to Tokyo on Friday, any tips?” and “Can you remind me to…” tell something as well."""
    if not _ENDS_ASKING.search(folded := fold(sentence)):
        return False
    *earlier, last = clauses(folded) or [""]
    asks = bool(_ENDS_ASKING.search(last)) and not _TELLING_BY_ASKING.search(last)
    return asks and all(len(terms(clause)) < 3 or is_question(clause) for clause in earlier)


def asserted(sentence: str) -> str:
    """The part of a sentence that is put forward as true, folded. It may be empty."""
    folded = fold(sentence)
    if _ORDERING.search(folded) or _WONDERING.search(folded) or _WOULD_IF.search(folded):
        return ""
    supposing = _SUPPOSING.search(folded)
    return folded[: supposing.start()] if supposing else folded


def assertions(text: str) -> list[str]:
    """The sentences that assert something, as they were said."""
    return [sentence for sentence in sentences(text) if asserted(sentence).strip()]
