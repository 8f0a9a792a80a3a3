"""The time from which "tomorrow" counts, as callers give it."""

from datetime import date, datetime

from jodem_dst.errors import JodemError, wrong_type

Now = datetime | date | str
"""A time, a day (which starts at midnight), or either in ISO 8601."""
_YEARS = range(1900, 3000)


def read_now(now: Now | None) -> datetime | None:
    """Return the time as it is after saving: a time zone becomes its offset at that moment."""
    if now is None:
        return None
    if not isinstance(now, date | str):
        raise wrong_type("`now`", now, "a datetime, a date or a string")
    text = now.isoformat() if isinstance(now, date) else now.strip()
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        raise JodemError(
            f"{text[:40]!r} is no time. Write it as 2026-03-02T09:00, or as 2026-03-02."
        ) from None
    if time.year not in _YEARS:
        raise JodemError(f"The year {time.year} is outside {_YEARS[0]} to {_YEARS[-1]}.")
    return time
