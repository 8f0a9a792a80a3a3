"""The `amount` kind."""

from jodem_dst.core.values.base import NO_CONTEXT, Context, ValueKind


class Amounts(ValueKind):
    """Keeps what was typed."""

    takes = "some amount"

    def normalise(self, text: str, context: Context = NO_CONTEXT) -> str | None:
        return " ".join(text.split()) or None
