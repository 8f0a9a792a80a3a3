"""Model-written, model-labelled dialogues. README.md defines their format."""

from collections.abc import Iterable
from pathlib import Path

from corpus.written.parser import Parser
from jodem_dst.data.dialogues import Conversation
from jodem_dst.errors import JodemError

FOLDER = Path(__file__).parent


def read(paths: Iterable[Path | str]) -> list[Conversation]:
    """Read files of written dialogues, or raise with every fault in them.

    A dialogue's id is its file's stem and its first line. Dialogues in one schema share one
    `Schema`, which is the library's own for `use multiwoz`.
    """
    parser = Parser()
    files = [FOLDER / "multiwoz.txt", *(Path(p) for p in paths if Path(p).name != "multiwoz.txt")]
    for path in dict.fromkeys(path.resolve() for path in files):
        parser.read(path)
    if parser.faults:
        raise JodemError("\n".join(parser.faults))
    return parser.conversations
