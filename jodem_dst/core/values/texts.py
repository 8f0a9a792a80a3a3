"""The `text` kind."""

from jodem_dst.core.values.base import NO_CONTEXT, Context, ValueKind


class Texts(ValueKind):
    """Keeps what was typed."""

    takes = "some text"

    def normalise(self, text: str, context: Context = NO_CONTEXT) -> str | None:
        return " ".join(text.split()) or None
