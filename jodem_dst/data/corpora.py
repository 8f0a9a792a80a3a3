"""The official corpora, and where they are published."""

from pathlib import Path

from jodem_dst.data.downloads import Remote
from jodem_dst.data.readers import locate
from jodem_dst.errors import JodemError, unknown

_HUB = "https://huggingface.co/datasets/ConvLab/{}/resolve/main/data.zip"
_GITHUB = "https://github.com/{}"

# One that has no checksum is checked by its contents alone.
CORPORA = {
    "multiwoz21": Remote("multiwoz21/data.zip", _HUB.format("multiwoz21")),
    "multiwoz21-original": Remote(
        "multiwoz21-original/MultiWOZ_2.1.zip",
        _GITHUB.format("budzianowski/multiwoz/raw/master/data/MultiWOZ_2.1.zip"),
        git_blob="c30d869f77e86fe2bf19245120e771f28cb32bfa",
    ),
    "multiwoz23": Remote(
        "multiwoz23/MultiWOZ2_3.zip",
        _GITHUB.format("lexmen318/MultiWOZ-coref/raw/main/MultiWOZ2_3.zip"),
        git_blob="b1e35eb63e07da9116940ae52adff79f9900da79",
    ),
    "multiwoz24": Remote(
        "multiwoz24/MULTIWOZ2.4.zip",
        _GITHUB.format("smartyfh/MultiWOZ2.4/raw/main/data/MULTIWOZ2.4.zip"),
        git_blob="e031162b461bddebc9c00ae83234387edde6d449",
    ),
    "sgd": Remote(
        "sgd/sgd.zip",
        _GITHUB.format(
            "google-research-datasets/dstc8-schema-guided-dialogue/archive/"
            "e852981ae34990f4358979625854259302feaa78.zip"
        ),
    ),
}


def fetch_corpus(name: str) -> Path:
    """Download a corpus, unless it is in the cache, and return its path."""
    if name not in CORPORA:
        raise unknown("corpus", name, CORPORA)
    path = CORPORA[name].fetch()
    try:
        locate(path)
    except JodemError:
        path.unlink()
        raise JodemError(
            f"The download of {name} is not a corpus, so it was discarded. Try again later."
        ) from None
    if name == "multiwoz23":  # It has no lists of splits, and 2.4 has the same dialogues.
        for list_name, source in locate(fetch_corpus("multiwoz24"))[1].items():
            if "ListFile" in list_name:
                with source.open() as file:
                    path.with_name(list_name).write_text(file.read(), "utf-8")
    return path
