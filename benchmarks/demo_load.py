"""The demo's reply time with one visitor, and its memory with twenty."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles

import psutil
import typer
from baseline import baseline_seconds
from common import JODEM, hardware, megabytes, print_markdown
from gradio_client import Client

from jodem_demo.page import OPENERS

SCRIPT = [text for texts in OPENERS.values() for text in texts]


def visit(address: str, turns: int) -> list[float]:
    """Time each reply over HTTP, which bounds the server's own time from above."""
    client, times = Client(address, verbose=False, analytics_enabled=False), []
    chat = ""
    for turn in range(turns):
        start = time.perf_counter()
        saved, *_ = client.predict(chat, SCRIPT[turn % len(SCRIPT)], "", api_name="/say")
        chat = str(saved)
        times.append(time.perf_counter() - start)
    return times


def main(visitors: int = 20, turns: int = 20) -> None:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    baseline, server = baseline_seconds(), psutil.Popen([*JODEM, "demo", "--port", str(port)])
    try:
        while not any(c.status == "LISTEN" for c in server.net_connections()):
            if server.poll() is not None:
                raise SystemExit("The demo did not start.")
            time.sleep(0.5)
        time.sleep(3)
        address, rows = f"http://127.0.0.1:{port}", []
        for count, dialogues in ((1, 5), (visitors, visitors)):
            with ThreadPoolExecutor(count) as pool:
                runs = pool.map(visit, [address] * dialogues, [turns] * dialogues)
                times = [seconds for run in runs for seconds in run]
            slow = quantiles(times, n=20)[-1]
            shown = round(1000 * median(times)), round(1000 * slow), slow / baseline
            rows.append((count, *shown, round(megabytes(server))))
    finally:
        server.kill()
    print(hardware())
    print_markdown(("visitors", "median ms", "95th percentile ms", "in baselines", "MB"), rows)


if __name__ == "__main__":
    typer.run(main)
