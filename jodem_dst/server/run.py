"""Starts Uvicorn, in one process or several."""

import os
import signal
import socket
from datetime import datetime

import uvicorn
from fastapi import FastAPI

from jodem_dst.core.records import Record
from jodem_dst.errors import JodemError
from jodem_dst.server.app import create_app
from jodem_dst.server.service import Service
from jodem_dst.tracker import Tracker
from jodem_dst.utils.cpu import usable_cores
from jodem_dst.utils.terminal import say

TOKEN = "JODEM_TOKEN"
_SETTINGS = "JODEM_WORKER_SETTINGS"
"""Uvicorn starts each worker afresh, so the settings reach it through the environment."""
_SECONDS_TO_FINISH = 30


class Settings(Record):
    """What each worker loads."""

    model: str | None
    schema_file: str | None
    now: datetime | None
    device: str
    precision: str
    cache_megabytes: int


def serve(settings: Settings, host: str, port: int, workers: int) -> None:
    """Serve until SIGINT or SIGTERM, and finish the requests under way."""
    token = os.environ.get(TOKEN)
    if token is not None and not (token and all("!" <= character <= "~" for character in token)):
        raise JodemError(f"{TOKEN} must be printable ASCII with no spaces. Mend it, or unset it.")
    _check_address(host, port)
    if token is None and host not in ("127.0.0.1", "::1", "localhost"):
        say(f"Anyone who can reach {host} can use this server. Set {TOKEN} to ask for a token.")
    if workers > 1:
        os.environ.setdefault("OMP_NUM_THREADS", str(max(1, usable_cores() // workers)))
        os.environ[_SETTINGS] = settings.model_dump_json()
        _load(settings)  # A bad model or schema fails once, here, and not in every worker.
    app = f"{__name__}:worker" if workers > 1 else _application(settings)
    # Uvicorn raises the signal again once it has shut down, and the exit status should be 0.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    uvicorn.run(
        app,
        factory=workers > 1,
        host=host,
        port=port,
        workers=workers,
        ws="none",
        access_log=False,  # It would hold any text that a client put in the address.
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        timeout_worker_healthcheck=60,  # Loading a model on a busy machine takes a while.
    )


def worker() -> FastAPI:
    return _application(Settings.model_validate_json(os.environ[_SETTINGS]))


def _load(settings: Settings) -> Tracker:
    return Tracker.load(
        settings.model, settings.device, precision=settings.precision, schema=settings.schema_file
    )


def _application(settings: Settings) -> FastAPI:
    tracker = _load(settings)
    tracker.start().update("Hello.")  # The first client does not wait for the runtime to open.
    service = Service(tracker, settings.now, settings.cache_megabytes * 10**6)
    return create_app(service, os.environ.get(TOKEN))


def _check_address(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except (OSError, TypeError):
        raise JodemError(
            f"Cannot listen on {host}, port {port}. Choose another --port, or check --host."
        ) from None
