"""Loads what the page needs, and serves it."""

from datetime import datetime
from pathlib import Path

import gradio as gr

from jodem_demo.bots.town.directory import Directory
from jodem_demo.host import Host, Town
from jodem_demo.page import Page
from jodem_dst.core.now import read_now
from jodem_dst.errors import JodemError
from jodem_dst.tracker import Tracker
from jodem_dst.utils.terminal import say
from jodem_pipelines.setup.install import missing_parts
from jodem_pipelines.simulation.setups import fits_multiwoz, quiet_convlab


def build_host(tracker: Tracker, now: datetime | None = None) -> Host:
    if not fits_multiwoz(tracker.schema):
        return Host(tracker, now=now)
    if missing := missing_parts():
        why = f"ConvLab is not set up ({missing[0]} is missing). Run `jodem setup-convlab`."
        return Host(tracker, why, now)
    with quiet_convlab():
        from jodem_demo.bots.town.pipeline import TownBot
        from jodem_demo.simulated import Simulator
        from jodem_pipelines.database import Database

        directory = Directory(Database().dbs)
        town = Town(TownBot(tracker, directory), directory, Simulator(tracker).play)
    return Host(tracker, town, now)


def build_page(tracker: Tracker, now: datetime | None = None) -> Page:
    return Page(build_host(tracker, now))


def launch(page: Page, host: str, port: int | None, *, browser: bool = False) -> str:
    """Start serving, and return the address."""
    fonts = {"font": ["system-ui", "sans-serif"], "font_mono": ["ui-monospace", "monospace"]}
    try:
        _, address, _ = page.blocks.launch(
            server_name=host,
            server_port=port,
            share=False,
            inbrowser=browser,
            quiet=True,
            prevent_thread_lock=True,
            ssr_mode=False,
            enable_monitoring=False,
            run_history=False,
            max_file_size=1,  # The page takes no uploads.
            footer_links=[],
            theme=gr.themes.Base(primary_hue="indigo", **fonts),  # type: ignore[arg-type]
            css_paths=Path(__file__).with_name("style.css"),
            head=f"<script>{Path(__file__).with_name('page.js').read_text('utf-8')}</script>",
        )
    except OSError:
        raise JodemError(
            f"Cannot listen on {host}, port {port or 7860}. Choose another --port, or check --host."
        ) from None
    return str(address)


def serve(
    model: str | None,
    device: str,
    host: str,
    port: int | None,
    *,
    browser: bool,
    schema: Path | None = None,
    now: str | None = None,
) -> None:
    time = read_now(now)
    tracker = Tracker.load(model, device, schema=schema)
    tracker.start().update("Hello.")  # The first visitor does not wait for the runtime to open.
    page = build_page(tracker, time)
    say(f"The demo is at {launch(page, host, port, browser=browser)} (Ctrl-C stops it).")
    page.blocks.block_thread()
