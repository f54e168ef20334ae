"""A model's fact is kept only if words that were really said support it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from laoyou.domain.memories import Source
from laoyou.domain.messages import Language, Message
from laoyou.language import kin
from laoyou.language.numerals import in_digits
from laoyou.language.script import HAN, fold
from laoyou.language.sentences import clauses, sentences
from laoyou.language.terms import terms
from laoyou.memory import claims
from laoyou.memory.prompts import phrase

ENOUGH = 0.6
"""The share of a fact's telling words that its sources must hold (`benchmarks/judgement.py`)."""
MOST_SOURCES = 4

# Words with which a model rephrases. They prove nothing when present, and cost nothing when absent.
_REPHRASING = re.compile(
    "喜欢|喜爱|爱好|热爱|偏好|偏爱|讨厌|打算|计划|准备|希望|想要|决定|答应|承诺|提到|表示|认为|觉得|感到|现在|目前|曾经|以前|之前"
    "|已经|最近|经常|通常|平时|习惯|居住|生活|工作|从事|职业|名字|名叫|叫做|自己|一[个只位名条次些起]|非常|比较|正在|即将|将要|患有"
    "|拥有|来自|今年|因为|所以|但是|并且|可以|能够|需要|时候|进行|参加|开始|担任|成为"
    "|[爱想要会将去到来做叫养住搬吃喝对给为于把被从向跟同及并其最已曾刚常不没能名位只岁]"
    r"|\b(?:like|love|enjoy|prefer|favou?rite|dislike|hate|plan|intend|want|hope|decide|promise|mention|feel"
    r"|think|live|move|work|name|call|own|use|go|eat|drink|take|get|keep|make|become|start|attend|visit|avoid"
    r"|suffer)(?:s|d|ed|ing)?\b"
    r"|\b(?:says?|said|told|living|moving|planning|planned|went|got|now|current(?:ly)?|recent(?:ly)?|usually"
    r"|often|regularly|previously|new|not|no|never|longer|cannot|don|doesn|didn|isn|years?|old)\b"
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d{4}年(?:\d+月)?(?:\d+[日号])?")
_OWN_PROMISE = re.compile(r"^(?:我|i\b|the assistant\b|助手|数字人)")
_YES = re.compile(
    r"^\W*(?:是|对|嗯|没错|当然|好|有|喜欢|(?:yes|yeah|yep|right|sure|correct|exactly|of course|i do|i am)\b)"
)
_NO = re.compile(r"^\W*(?:不|没[^错]|才不|哪有|(?:no|nope|not|never)\b)")
_DENIED = re.compile(
    r"(?:不|没有?)(喜欢|爱|想|吃|喝|住|是|会|养|去|抽|过敏)"
    r"|(?:\bnot|n't|\bnever|\bno longer) (?:really |even )?(\w+)"
)
_NEGATIVE = re.compile(
    r"[不没无未别戒忌]|讨厌|以前|曾经"
    r"|n't|\b(?:not|no|never|cannot|dislikes?|hates?|avoids?|used to|quit|stopped)\b"
)
_WITH_THE_SPEAKER = re.compile(r"(?<=..)我|\b(?:i|me|us|we)\b")
_PAIR = re.compile(f"[{HAN}]{{2}}")


@dataclass(frozen=True, slots=True)
class _Statement:
    message: Message
    quote: str
    words: frozenset[str]
    asked: frozenset[str]
    """The words of the question that it answers."""


def telling(text: str) -> frozenset[str]:
    """The words and single characters that make a text about one thing and not another."""
    return frozenset(term for term in words_in(_REPHRASING.sub(" ", fold(text))) if not _PAIR.match(term))


def words_in(text: str) -> frozenset[str]:
    """All its terms, with relatives and numbers spelt one way."""
    return frozenset(terms(in_digits(kin.usual(fold(text)))))


def share(words: frozenset[str], among: frozenset[str]) -> float:
    return len(words & among) / len(words) if words else 0


def is_negative(folded: str) -> bool:
    return bool(_NEGATIVE.search(folded))


class Evidence:
    """What was said in one batch of messages."""

    def __init__(self, batch: Sequence[Message], before: Message | None, name: str | None) -> None:
        self._given = telling(" ".join(filter(None, {name, *(message.name for message in batch)})))
        if any(message.role == "file" for message in batch):
            self._given |= telling(" ".join(phrase("file_words", each) for each in get_args(Language)))
        self.heard = [*filter(None, [before]), *batch]
        self._words = telling(" ".join(message.text for message in batch))
        self._statements: list[_Statement] = []
        for previous, message in zip([before, *batch], batch, strict=False):
            asked = _asked(previous, message)
            for sentence in sentences(message.text):
                if (said := claims.asserted(sentence)) and not claims.only_asks(sentence):
                    self._statements.append(_Statement(message, sentence, words_in(said), asked))

    def support(
        self, fact: str, cited: Sequence[Message] = (), extends: Sequence[str] = ()
    ) -> tuple[Source, ...]:
        """The sentences that the fact rests on; none if it has no support.

        `cited` only breaks ties. What the fact takes over from those that it `extends` needs no new support.
        """
        if claims.is_order(fact):
            return ()
        wanted = self._wanted(fact)
        wanted = wanted - (telling(" ".join(extends)) - self._words) or wanted
        role = "assistant" if _OWN_PROMISE.match(fold(fact)) else "user"
        found = self._cover(fact, wanted, [role], cited)
        if not found and role == "assistant":  # small models also write the user's words in the first person
            found = self._cover(fact, wanted, ["user"], cited)
        # What a file adds is cited, even where the person's own words would do for most of the fact.
        missing = wanted.difference(*(statement.words for statement in found))
        if any(missing & s.words for s in self._statements if s.message.role == "file"):
            found = self._cover(fact, wanted, ["user", "file"], cited) or found
        quotes: dict[Message, list[str]] = {}
        for statement in sorted(found, key=self._statements.index):
            quotes.setdefault(statement.message, []).append(statement.quote)
        return tuple(Source.of(message, "\n".join(said)) for message, said in quotes.items())

    def is_invented(self, fact: str) -> bool:
        """Nobody said anything like it, in earnest or otherwise."""
        wanted = self._wanted(fact)
        return len(wanted & self._words) < ENOUGH * len(wanted) or not wanted

    def _wanted(self, fact: str) -> frozenset[str]:
        text = _DATE.sub(" ", fold(fact))
        words = telling(text)
        return words - self._given or words or words_in(text)

    def _cover(
        self, fact: str, wanted: frozenset[str], roles: Sequence[str], cited: Sequence[Message]
    ) -> list[_Statement]:
        """Take the sentence that explains most of the fact, then the one that explains most of the rest."""
        spoken = [
            s
            for s in self._statements
            if s.message.role in roles and not _denies(s.quote, fact) and not _is_of_another(s.quote, fact)
        ]
        found: list[_Statement] = []
        missing = wanted
        while missing and spoken and len(found) < MOST_SOURCES:
            best = max(spoken, key=lambda s: (len(_explained(s, missing)), s.message in cited, s.message.at))
            gained = _explained(best, missing)
            near = any(s.message is best.message for s in found)
            if not gained or (
                found and not near and len(gained) < 2 and all(len(word) == 1 for word in gained)
            ):
                break  # one stray character in another message is chance
            found.append(best)
            missing -= gained
        if _changes_a_number(missing, found):
            return []
        return found if len(missing) <= (1 - ENOUGH) * len(wanted) else []


def _asked(previous: Message | None, message: Message) -> frozenset[str]:
    """“Lily” means little without “What is her name?”, and “Will do” without the request."""
    if (
        previous is None
        or {previous.role, message.role} != {"user", "assistant"}
        or _NO.match(fold(message.text))
    ):
        return frozenset()
    said = sentences(previous.text)
    return words_in(" ".join(said if message.role == "assistant" else filter(claims.is_question, said)))


def _explained(statement: _Statement, words: frozenset[str]) -> frozenset[str]:
    own = statement.words & words
    agrees = _YES.match(fold(statement.quote)) or (
        statement.message.role == "assistant" and claims.is_promise(statement.quote)
    )
    return own | (statement.asked & words) if own or agrees else own


def _denies(sentence: str, fact: str) -> bool:
    """“I don't like coffee” is no support for liking it."""
    stated = fold(fact)
    if is_negative(stated):
        return False
    about = telling(stated)
    parts = [clause for clause in clauses(fold(sentence)) if about & words_in(clause)]
    return bool(parts) and all(
        any(
            set(terms(chinese or english)) & set(terms(stated))
            for chinese, english in _DENIED.findall(clause)
        )
        for clause in parts
    )


def _is_of_another(sentence: str, fact: str) -> bool:
    """“My daughter is allergic to peanuts” is no support for the person's being so."""
    about = telling(fact)
    if kin.mentions_any(fold(fact)) or _OWN_PROMISE.match(fold(fact)):
        return False
    parts = [clause for clause in clauses(fold(sentence)) if about & words_in(clause)]
    return bool(parts) and all(
        kin.subject(clause) and not _WITH_THE_SPEAKER.search(clause) for clause in parts
    )


def _changes_a_number(missing: frozenset[str], found: Sequence[_Statement]) -> bool:
    """“Three” may come back as “3”, but 62 may not come back as 26."""
    return any(word.isdigit() for word in missing) and any(word.isdigit() for s in found for word in s.words)
