"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

File = Annotated[Path, Argument(help="A corpus or a log, or - for standard input.")]
Split = Annotated[str | None, Option(help="Only this split of a corpus, such as test.")]
Model = Annotated[str | None, Option(help="A model folder or hub id, in place of the bundled one.")]
SchemaFile = Annotated[
    Path | None, Option("--schema", help="A schema file, in place of the model's own slots.")
]
Now = Annotated[
    str | None,
    Option(metavar="TIME", help='What "tomorrow" counts from, such as 2026-03-02T09:00.'),
]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
Precision = Annotated[str, Option(help="auto (int8 on a CPU, fp16 on CUDA) or fp32.")]
BatchSize = Annotated[int | None, Option(min=1, help="How many dialogues are read at once.")]
Encoding = Annotated[str, Option(help="The file's text encoding.")]
UserName = Annotated[
    list[str] | None, Option(help="A name by which the file calls the user. May be repeated.")
]
SystemName = Annotated[
    list[str] | None, Option(help="A name by which the file calls the system. May be repeated.")
]
Json = Annotated[bool, Option("--json", help="Print JSON in place of a table.")]
Report = Annotated[Path | None, Option(help="Write a self-contained HTML report here.")]
Seed = Annotated[int, Option(min=0, max=2**31, help="The same seed gives the same result.")]
