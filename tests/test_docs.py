"""The manual's examples. `python` and `sh` blocks are run. `bash` ones, being slow, are parsed."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

from jodem_dst.cli import application

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def commands(code):
    lines = (shlex.split(line, comments=True) for line in code.replace("\\\n", " ").splitlines())
    return [words[1:] for words in lines if words[:1] == ["jodem"]]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_and_links_work(page, request, jodem, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
    names = {}
    for language, code in blocks(page):
        if language in ("python", "sh") and re.search("convlab|simulate", code):
            request.getfixturevalue("convlab")
        if language == "python":
            exec(code, names)
        for arguments in commands(code):
            if language == "sh":
                assert (result := jodem(*arguments)).status == 0, result.err
            elif arguments[0] != "data":
                command = get_command(application()).commands[arguments[0]]
                command.make_context("jodem", arguments[1:])
