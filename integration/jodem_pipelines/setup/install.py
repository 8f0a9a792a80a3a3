"""Makes ConvLab 3.0.1 runnable beside a current torch: packages, data files and two shims."""

import hashlib
import importlib
import re
import shutil
import subprocess
import sys
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path

from jodem_dst.data.corpora import CORPORA, fetch_corpus
from jodem_dst.data.downloads import Remote
from jodem_dst.data.readers import locate
from jodem_dst.errors import JodemError
from jodem_dst.utils.files import atomic_path
from jodem_dst.utils.terminal import say

# ConvLab pins a torch and a transformers from 2022, so pip must not follow its requirements.
CONVLAB = "convlab==3.0.1"
PACKAGES = "boto3 fuzzywuzzy matplotlib nltk requests sentence_transformers tensorboardX".split()
UNIFIED = Path("unified_datasets/multiwoz21")
SHIMS = ("preprocess", "database")

_REPOSITORY = "https://raw.githubusercontent.com/ConvLab/ConvLab-3"
_COMMIT = "2a168fc9843e54a468ddec71e001b7559c36aff4"
# ConvLab unpickles the goal model, so these checksums also keep foreign code out.
_CHECKSUMS = """
ac2486936c373917fd9ed1aa46d0e63f7dc6fae4667c80e62b643ac6051e9848 db/attraction_db.json
6b1c867e54fa1ca92b58036945819168ec4ac981da28a09d9dec0ed9d6185937 db/hospital_db.json
972bbd65beada7c64f0b87322c694fd9173b46cf8e61ca3bbe951717ac1d1662 db/hotel_db.json
5282b151240e9e31682172c806722ee117da9e7a9fe701b00b77b98ae118bf6f db/police_db.json
7864b4e36027af0907d6afe9ed962fecd6c6966cd626b8ae9341708a04ea201a db/restaurant_db.json
4305d9410d8674313ea1e227c3f9bfa5f15ff0bb2a4976d9ab8d656aa558ee23 db/taxi_db.json
4818e735bae20690f6d0d06bb2ae8eec1981c0b680258a970dc01c9073f3fec9 db/train_db.json
ae8c398bcff6864a2d28c93e30a9cb17a84b6f4ef9f4c9dd101d1fd89e170fa2 goal/new_goal_model.pkl
3f9dec7c4f249c515f7843980b0ca1849b03188f1a0368d4d707f682e45e8557 value_dict.json
18faef14273e30bf688dca8bcae0497e6128e0117216162683c3cc62c1220a7b value_set.json
"""
FILES = {
    f"multiwoz/{name}": Remote(
        f"convlab/multiwoz/{name}", f"{_REPOSITORY}/{_COMMIT}/data/multiwoz/{name}", checksum
    )
    for checksum, name in map(str.split, _CHECKSUMS.strip().splitlines())
}


def convlab_root() -> Path | None:
    """Return the folder that holds the ConvLab package, without taking seconds to import it."""
    spec = find_spec("convlab")
    return Path(spec.origin).parents[1] if spec and spec.origin else None


def convlab_version() -> str:
    """Name the ConvLab that Python imports: its release, and a checkout's commit."""
    root = convlab_root()
    if root is None:
        return "none"
    if not _is_checkout(root):
        found = distributions(name="convlab", path=[str(root)])
        return next((one.version for one in found), "unknown")
    script = (root / "setup.py").read_text(errors="replace") if (root / "setup.py").exists() else ""
    release = re.search(r"""version\s*=\s*["']([^"']+)""", script)
    commit = ""
    if (root / ".git").exists() and shutil.which("git"):
        command = ["git", "-C", str(root), "rev-parse", "--short", "HEAD"]
        commit = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    return f"{release[1] if release else 'unknown'}, checkout {commit}".strip()


def missing_parts() -> list[str]:
    """List what ConvLab still needs. With a shim missing, it would download code and run it."""
    root = convlab_root()
    if root is None:
        return ["ConvLab"]
    files: list[str | Path] = [
        *FILES,
        UNIFIED / "data.zip",
        *(UNIFIED / f"{shim}.py" for shim in SHIMS),
    ]
    absent = [str(name) for name in files if not (root / "data" / name).exists()]
    return [name for name in PACKAGES if not find_spec(name)] + absent


def require_convlab() -> Path:
    """Return the path of ConvLab's corpus, or raise with the command that sets everything up."""
    root, missing = convlab_root(), missing_parts()
    if root is None or missing:
        raise JodemError(
            f"ConvLab is not set up: {missing[0]} is missing. Run `jodem setup-convlab`."
        )
    return root / "data" / UNIFIED / "data.zip"


def set_up(data: Path | None = None) -> None:
    """Install what is missing or altered. Files come from `data`, or else are downloaded."""
    if data and not data.is_dir():
        raise JodemError(f"--data: {data} is not a folder. Check the path.")
    if absent := [name for name in PACKAGES if not find_spec(name)]:
        _pip(*absent)
    if convlab_root() is None:
        _pip("--no-deps", CONVLAB)
    root = convlab_root()
    if root is None:
        raise JodemError(f"pip installed {CONVLAB}, but Python cannot find it. Run this again.")
    if _is_checkout(root):
        if missing := missing_parts():
            raise JodemError(
                f"The ConvLab checkout in {root} lacks data/{missing[0]}, and was left as it is. "
                "Restore the file from ConvLab's repository."
            )
        say(f"ConvLab is a checkout in {root}. It has its own data, and was left as it is.")
        return
    try:
        _write_shims(root / "data" / UNIFIED)
        for name, remote in FILES.items():
            if not _is_intact(root / "data" / name, remote):
                _copy(_local(data, remote) if data else remote.fetch(), root / "data" / name)
        corpus = root / "data" / UNIFIED / "data.zip"
        if not _is_corpus(corpus):
            _copy(_local_corpus(data) if data else fetch_corpus("multiwoz21"), corpus)
    except OSError as error:
        raise JodemError(
            f"Cannot write to {root / 'data'}: {error.strerror}. "
            "Use a virtual environment of your own."
        ) from None
    say("ConvLab is ready.")


def _is_checkout(root: Path) -> bool:
    return (root / "setup.py").exists() or (root / ".git").exists()


def _pip(*arguments: str) -> None:
    say(f"Installing {' '.join(arguments)}")
    command = [sys.executable, "-m", "pip", "install", "--quiet", *arguments]
    if subprocess.run(command, stdout=2, check=False).returncode:
        raise JodemError(
            f"pip failed. Mend what it reports, or install {' '.join(arguments)} yourself."
        )
    importlib.invalidate_caches()


def _write_shims(folder: Path) -> None:
    """A file that is already there, ours or the user's, stays."""
    for shim in SHIMS:
        if not (folder / f"{shim}.py").exists():
            _copy(Path(__file__).parent / "shims" / f"{shim}.py", folder / f"{shim}.py")


def _is_intact(path: Path, remote: Remote) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == remote.sha256


def _is_corpus(path: Path) -> bool:
    try:
        return "ontology.json" in locate(path)[1]
    except JodemError:
        return False


def _local(data: Path, remote: Remote) -> Path:
    path = data / remote.name
    if not _is_intact(path, remote):
        fault = "has the wrong checksum" if path.exists() else "is missing"
        raise JodemError(f"{path} {fault}. Put {remote.url} there, or leave out --data.")
    return path


def _local_corpus(data: Path) -> Path:
    remote = CORPORA["multiwoz21"]
    if not _is_corpus(data / remote.name):
        raise JodemError(
            f"{data / remote.name} is missing or is no unified corpus. "
            f"Put {remote.url} there, or leave out --data."
        )
    return data / remote.name


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with atomic_path(target) as temporary:
        shutil.copyfile(source, temporary)
