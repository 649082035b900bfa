"""How likely a reply was to start with each of a prompt's options."""

from collections.abc import Sequence

LIKELIEST = 20  # the most that vLLM gives by default


def option_odds(
    options: Sequence[str], likeliest: Sequence[tuple[str, float]]
) -> tuple[float, ...]:
    """From the likeliest first tokens, whatever their case or spaces. Empty if none is an option.

    >>> option_odds(["Yes", "No"], [(" Yes", 0.5), ("yes", 0.25), (" The", 0.1)])
    (0.75, 0.0)
    """
    odds = tuple(
        round(sum((p for token, p in likeliest if token.strip().lower() == option.lower()), 0.0), 6)
        for option in options
    )
    return odds if any(odds) else ()


def option_share(options: Sequence[str], odds: Sequence[float], option: str) -> float | None:
    """One option's share of the probability that went to any of them.

    >>> option_share(["1", "2"], (0.125, 0.375), "2"), option_share(["1", "2"], (), "2")
    (0.75, None)
    """
    if not any(odds):
        return None
    return dict(zip(options, odds, strict=False)).get(option, 0.0) / sum(odds)
