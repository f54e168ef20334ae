"""What can go wrong. A message names the cause and the remedy, and never quotes what a person said."""

from laoyou.domain.memories import Tokens


class LaoyouError(Exception):
    code = "error"

    def __init__(self, message: str, *, code: str | None = None) -> None:
        super().__init__(message)
        self.code = code or self.code


class Invalid(LaoyouError):
    code = "invalid"


class Unauthorized(LaoyouError):
    code = "unauthorized"


class Forbidden(LaoyouError):
    code = "forbidden"


class NotFound(LaoyouError):
    code = "not_found"


class Conflict(LaoyouError):
    code = "conflict"


class TooLarge(LaoyouError):
    code = "too_large"


class Unsupported(LaoyouError):
    code = "unsupported"


class TooOften(LaoyouError):
    code = "too_often"


class Unavailable(LaoyouError):
    """A local model, the store or a secret cannot be had."""

    code = "unavailable"


class ModelFailed(LaoyouError):
    """The language model answered this request badly. Another request may fare better."""

    code = "model_failed"
    spent = Tokens()


class ModelDown(ModelFailed):
    """The language model is answering no request at all."""

    code = "model_down"
