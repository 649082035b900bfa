"""The ways in which things go wrong: bad input, and a trial that ends with no answer."""

from typing import Literal, get_args

Status = Literal["ok", "unreadable", "cut_off", "too_long", "error"]
STATUSES: tuple[str, ...] = get_args(Status)
UNSCORED = ("too_long", "error")  # the model never answered
STATUS_LABELS = {
    "unreadable": "Unreadable",
    "cut_off": "Cut off",
    "too_long": "Too long",
    "error": "Model failed",
}


class InputError(ValueError):
    """A file, setting or question cannot be used. The text is one line that names the cause."""
