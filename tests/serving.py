"""A real `jodem serve` on a free port of loopback."""

import os
import re
import subprocess
from contextlib import contextmanager

import httpx


@contextmanager
def serving(jodem, *options, **environment):
    command = [*jodem, "serve", "--port", "0", "--device", "cpu", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=os.environ | environment, **pipes) as process:
        try:
            said = ""
            while not (address := re.search(r"http://\S+", said)) or "startup complete" not in said:
                line = process.stdout.readline()
                assert line, said
                said += line
            # A worker says that it is ready just before it listens.
            transport = httpx.HTTPTransport(retries=5)
            with httpx.Client(base_url=address[0], transport=transport, timeout=60) as client:
                yield process, client
        finally:
            process.terminate()
            process.communicate()
