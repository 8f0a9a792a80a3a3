"""`jodem serve`. It imports the server only when it runs."""

from typing import Annotated

from typer import Option

from jodem_dst.cli.options import Device, Model, Now, Precision, SchemaFile


def serve(
    port: Annotated[int, Option(min=0, max=65535, help="With 0, any free one.")] = 8000,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    workers: Annotated[int, Option(min=1, max=256, help="How many processes answer.")] = 1,
    model: Model = None,
    schema: SchemaFile = None,
    now: Now = None,
    cache: Annotated[
        int, Option(min=0, help="Megabytes of encodings that each worker keeps.")
    ] = 256,
    device: Device = "auto",
    precision: Precision = "auto",
) -> None:
    """Serve the tracker over HTTP. If JODEM_TOKEN is set, clients must send it."""
    from jodem_dst.core.now import read_now
    from jodem_dst.server import run

    settings = run.Settings(
        model=model,
        schema_file=str(schema) if schema else None,
        now=read_now(now),
        device=device,
        precision=precision,
        cache_megabytes=cache,
    )
    run.serve(settings, host, port, workers)
