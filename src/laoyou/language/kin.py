"""The people and pets in someone's life, each under one name: a person says 我妈, and a model writes 母亲."""

import re

_NAMES = """妈妈 母亲 老妈 妈; 爸爸 父亲 老爸 爸 爹; 爸妈 父母; 女儿 闺女; 儿子; 孩子 小孩; 老伴 爱人
妻子 老婆 媳妇 太太; 丈夫 老公; 外孙女; 外孙; 孙女; 孙子; 哥哥 哥; 姐姐 姐; 弟弟 弟; 妹妹 妹; 奶奶; 爷爷
外婆 姥姥; 外公 姥爷; 儿媳 儿媳妇; 女婿; 婆婆; 朋友; 同事; 邻居; 老板; 猫; 狗
mother mum mom mummy mommy; father dad daddy; parents folks; daughter; son; wife; husband; partner
children kids child kid; grandson; granddaughter; grandmother grandma granny; grandfather grandpa
brother; sister; aunt; uncle; cousin; niece; nephew; friend; colleague coworker; neighbour neighbor; boss
boyfriend; girlfriend; cat; dog"""
_USUAL = {name: group.split()[0] for group in re.split("[;\n]", _NAMES) for name in group.split()}
_ANY = "|".join(rf"\b{name}\b" if name.isascii() else name for name in sorted(_USUAL, key=len, reverse=True))
_MENTION = re.compile(_ANY)
_SUBJECT = re.compile(
    rf"^\W*(?:(?:用户|我们?)[的家]{{0,2}}[大小]?|(?:(?:the )?user's|my|our) (?:\w+ )?)?({_ANY})"
)


def usual(folded: str) -> str:
    return _MENTION.sub(lambda name: _USUAL[name[0]], folded)


def mentions_any(folded: str) -> bool:
    return bool(_MENTION.search(folded))


def subject(folded: str) -> str:
    """Whom a clause is about. Empty if it is the speaker, or nobody."""
    found = _SUBJECT.match(folded)
    return _USUAL[found[1]] if found else ""
