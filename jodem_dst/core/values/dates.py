"""The `date` kind."""

from jodem_dst.core.values.base import NO_CONTEXT, Context, ValueKind


class Dates(ValueKind):
    """Keeps what was typed."""

    takes = "some date"

    def normalise(self, text: str, context: Context = NO_CONTEXT) -> str | None:
        return " ".join(text.split()) or None
