"""`python -m corpus.average` blends a stage's weights with those that it started from."""

import shutil
from pathlib import Path

import typer

from jodem_dst.cli import run
from jodem_dst.model.folder import TOKENIZER, WEIGHTS, Folder, check_destination, writing
from jodem_dst.model.weights import Weights, write_weights


def average(start: Path, end: Path, out: Path, share: float = 0.3) -> None:
    """Write END with this share of START's weights, which gives back some of what END forgot."""
    check_destination(out, overwrite=False)
    model = Folder.open(end)
    old, new = (Weights(folder.path / WEIGHTS) for folder in (Folder.open(start), model))
    blend = {n: share * old.in_floats(n) + (1 - share) * new.in_floats(n) for n in new.names}
    with writing(out, model.config) as draft:
        for path in (model.path / TOKENIZER, *model.path.glob("*.onnx")):
            shutil.copy(path, draft.path)
        write_weights(draft.path / WEIGHTS, blend, in_8_bits=True)


if __name__ == "__main__":
    app = typer.Typer(add_completion=False)
    app.command()(average)
    run(app)
