"""What a person has only one of at a time: a home, a job, an age, a telephone, a feeling about coffee.

These let a fact supersede another with no language model, and keep a model from linking unrelated ones.
Only a plain statement about the person themselves has a topic.
"""

import re
from dataclasses import dataclass
from datetime import date

from laoyou.language.dates import mentioned
from laoyou.language.script import essence, fold
from laoyou.language.sentences import clauses
from laoyou.memory import claims
from laoyou.memory.prompts import unquoted
from laoyou.memory.timing import bare

_SUBJECT = (
    r"^\W*(?:(?:对了|其实|不过|现在|最近|如今|actually|well|but|now|btw)\W*)*"
    r"(?:我们全?家?|我家?|用户一?家?|the user|user|i|we)(?:'ve|'m| have| has| am| is)? ?"
    r"(?:已经?|刚刚?|现在|目前|最近|如今|一直|又|也|今年|从\w{2,8}?(?=[搬跳])"
    r"|(?:just|recently|now|currently|finally) )*"
)
_THEIR = r"^\W*(?:我|用户|my |the user's )的?(?:现在的?|新的?|new )?"
_FOND = "(?:很|非常|特别|挺|比较|太|怎么)?(?:喜欢|爱)[喝吃看听玩]?"
_DONT = r"(?:no longer|do(?:es)?(?:n't| not))"
_OF_THE_PERSON = [
    ("home", r"(?:搬家?[到去来回]了?|定居在?|移居到?)(.+)"),
    ("home", r"(?:moved|relocated) (?:from [\w ]+ )?(?:back )?to (.+)"),
    ("home", r"(?:居?住在?(?![院过了])|生活在|(?:lives?|living|based) in )(.+)"),
    ("job", r"(?:跳槽[到去]了?|入职了?)(.+)"),
    ("job", r"(?:works?|(?:started )?working|got a (?:new )?job) (?:at|for) (.+)"),
    ("job", r"[在去到](?!家)(.+)(?:上班|工作)了?$"),
    ("age", r"(?:turned )?([\d一二三四五六七八九十]{1,3})(?:岁了?| years old)(?: now)?$"),
    ("dislike", f"(?:不再?{_FOND}|很?讨厌[喝吃]?)(.+?)了?$"),
    ("dislike", f"(?:{_DONT} (?:like|love|enjoy)|hate|dislike)s? (.+?)(?: any ?more)?$"),
    ("like", f"(?:开始)?{_FOND}(.+?)了?$"),
    ("like", r"(?:really )?(?:like|love|enjoy)s? (.+?)(?: now)?$"),
]
_PATTERNS = [
    *((name, re.compile(_SUBJECT + pattern)) for name, pattern in _OF_THE_PERSON),
    ("phone", re.compile(_THEIR + r"(?:手机|电话|(?:phone|mobile|cell) number)\D{0,12}(\d[\d -]{5,})")),
]
_CHANGED = re.compile(
    r"搬|定居|移居|跳槽|入职|现在|如今|换|改|新的?[手电]|\b(?:moved|relocated|now|new|changed|started)\b"
)
_NO_TOWN = re.compile(
    r"[楼房屋室间位]|宿舍|新家|隔壁|酒店|宾馆|医院|阳台|客厅|里|边|公寓|一起|校"
    r"|^(?:a|an|the|my|our|another|his|her|\w+ing)\b|\b(?:team|room|floor|hotel|bed|android|iphone|linux|windows)\b"
)
_NAMES = {
    "home": re.compile(r"住址|地址|住哪|住在哪|住的地方|\baddress\b|where (?:i|we) live"),
    "job": re.compile(r"工作单位|在哪.?(?:上班|工作)|\b(?:job|employer)\b|where i work"),
    "age": re.compile(r"年龄|岁数|多大|\bage\b|how old"),
    "phone": re.compile(r"手机号|电话|\bnumber\b"),
}


@dataclass(frozen=True, slots=True)
class Topic:
    name: str
    value: str
    is_change: bool
    """Said as news. “I live in Chaoyang” may be the same home as Beijing; “I moved to Shanghai” is not."""
    is_all: bool
    """The fact says nothing else, so nothing else is lost when it is retired."""

    def outdates(self, older: "Topic") -> bool:
        differs = self.value not in older.value and older.value not in self.value
        return self.name == older.name and self.is_change and older.is_all and differs


def of(text: str, said_on: date) -> Topic | None:
    parts = clauses(fold(unquoted(bare(text))))
    for clause in parts:
        whens = mentioned(clause, said_on)
        if claims.is_question(clause) or any(when.days.first > said_on for when in whens):
            continue
        for when in whens:
            clause = clause.replace(when.words, "")
        clause = " ".join(clause.split()).rstrip(" .。!~")
        for name, pattern in _PATTERNS:
            if match := pattern.match(clause):
                return _topic(name, match[1], clause, is_all=len(parts) == 1 and " and " not in clause)
    return None


def _topic(name: str, value: str, clause: str, *, is_all: bool) -> Topic:
    if name in ("like", "dislike"):
        return Topic(f"taste:{essence(value)}", "for" if name == "like" else "against", True, is_all)
    is_change = name == "age" or bool(
        _CHANGED.search(clause) and not (name == "home" and _NO_TOWN.search(value))
    )
    return Topic(name, essence(value).rstrip("了啦住"), is_change, is_all)


def named_in(text: str) -> list[str]:
    """“My address” is whatever is kept under `home`."""
    return [name for name, pattern in _NAMES.items() if pattern.search(fold(text))]
