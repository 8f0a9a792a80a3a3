"""The `jodem demo` command. It imports Gradio only when it runs."""

import os
from importlib.util import find_spec
from typing import Annotated

from typer import Option

from jodem_dst.cli.options import Device, Model, Now, SchemaFile
from jodem_dst.errors import JodemError


def demo(
    port: Annotated[
        int | None, Option(min=1, max=65535, help="By default, the first free one from 7860.")
    ] = None,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    model: Model = None,
    schema: SchemaFile = None,
    now: Now = None,
    device: Device = "auto",
    browser: Annotated[bool, Option("--browser", help="Open the page in a browser.")] = False,
) -> None:
    """Chat with a bot, and watch the state as it is tracked."""
    if not find_spec("gradio"):
        raise JodemError(
            "The demo needs Gradio. Run `pip install 'gradio>=6.34,<7'`, "
            "or `pip install '.[demo]'` in a checkout."
        )
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    from jodem_demo.server import serve

    serve(model, device, host, port, browser=browser, schema=schema, now=now)
