"""laoyou lets a digital human know who sat down, and remember them."""

from typing import TYPE_CHECKING, Any

from laoyou.domain.errors import LaoyouError
from laoyou.domain.memories import Memory, Result
from laoyou.domain.messages import NewMessage

if TYPE_CHECKING:
    from laoyou.app.laoyou import Laoyou

__all__ = ["Laoyou", "LaoyouError", "Memory", "NewMessage", "Result"]


def __getattr__(name: str) -> Any:
    """Load the service on first use, so that `import laoyou` and `laoyou --help` stay quick."""
    if name != "Laoyou":
        raise AttributeError(f"module 'laoyou' has no attribute {name!r}")
    from laoyou.app.laoyou import Laoyou

    return Laoyou
