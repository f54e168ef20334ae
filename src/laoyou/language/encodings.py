import re
from pathlib import Path

from laoyou.domain.errors import Invalid

_KNOWN = re.compile(r"(?:utf|gb|big5|cp|windows|iso|latin|euc|shift|ascii|koi|mac)[\w-]*", re.IGNORECASE)
"""Python has others, such as punycode, that are no file's and can take hours."""
_UNKNOWN = "encoding is not one that laoyou knows. Try gb18030, big5 or cp1252."


def read_text(path: Path, encoding: str | None) -> str:
    if encoding and not _KNOWN.fullmatch(encoding):
        raise Invalid(_UNKNOWN)
    try:
        return path.read_text(encoding or "utf-8").removeprefix("\ufeff")
    except LookupError:
        raise Invalid(_UNKNOWN) from None
    except UnicodeError:
        raise Invalid(
            f"The text is not {encoding or 'UTF-8'}. Save it as UTF-8, or give its encoding "
            "(--encoding on the command line): gb18030 from a Chinese Windows, cp1252 from a Western one, "
            "utf-16 for “Unicode”.",
            code="bad_encoding",
        ) from None
