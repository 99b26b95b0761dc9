"""What produced a result: the command, the code and the libraries."""

import platform
import shlex
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from roweisposes_cli import __version__
from roweisposes_cli.core.artifacts import fingerprint

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "hmmlearn")


def provenance() -> dict[str, Any]:
    versions = {"roweisposes": __version__, "python": platform.python_version()}
    program = Path(sys.argv[0]).name.replace("__main__.py", "roweisposes")
    return {
        "command": shlex.join([program, *sys.argv[1:]]),
        "versions": versions | {library: version(library) for library in _LIBRARIES},
    }


@cache
def code_fingerprint() -> str:
    """Changes with any edit of the package, even if nobody raised its version number."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return fingerprint(__version__, *(path.read_text(encoding="utf-8") for path in sources))
