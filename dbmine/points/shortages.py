"""The refusals of too few rows, and of too few that differ."""

from dbmine.core.errors import DbmineError


class TooFewPointsError(DbmineError):
    def __init__(self, distinct: int, k: int, counted: str = "") -> None:
        words = ("is only one distinct point", "are only two distinct points")
        found = words[distinct - 1] if distinct <= len(words) else f"are only {distinct:,} distinct points"
        super().__init__(f"k is {k:,}, but there {found}{counted}; lower k")


def require_rows(count: int, fewest: int, purpose: str) -> None:
    if count < fewest:
        found = f"{count:,} {'row has' if count == 1 else 'rows have'} values"
        raise DbmineError(f"{purpose} needs at least {fewest:,} rows, and only {found}")
