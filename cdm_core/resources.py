"""Where the Stan sources, samples and dashboard script are: inside an installed wheel, or in a clone."""

import hashlib
from pathlib import Path

_PACKAGE = Path(__file__).parent
ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

APP_SCRIPT = ROOT / "app.py"
SAMPLE_DATA = ROOT / "sample_data"
STAN_SOURCES = ROOT / "stan"


def source_digest() -> str:
    """Changes with any change to the library, its templates or the Stan programs."""
    sources = (path for folder in (_PACKAGE, STAN_SOURCES) for path in folder.rglob("*.*"))
    code = sorted(path for path in sources if path.suffix in (".py", ".stan", ".html", ".css"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in code)).hexdigest()
