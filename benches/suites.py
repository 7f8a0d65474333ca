"""A Python project with a pytest suite, for the rows of `test`."""

import json
import sys
from pathlib import Path

from data import Data
from measure import run

PYTEST = "pytest==9.2.0"
TESTS_PER_FILE = 20


def pytest(data: Data) -> list[str]:
    folder = data.root / "pytest"
    if not (folder / "bin" / "pytest").exists():
        run(data.root, sys.executable, "-m", "venv", folder)
        run(folder, folder / "bin" / "pip", "install", "--quiet", PYTEST)
    return [str(folder / "bin" / "python"), "-m", "pytest", "tests"]


def project(data: Data, tests: int, other_files: int) -> Path:
    """Each test works for about 2 ms. All are bound, and have passed."""
    command = pytest(data)

    def build(path: Path) -> None:
        data.start(path)
        files = {
            ".gitignore": "__pycache__\n",
            "shop.py": "def total(n):\n    return n + min(range(100_000))\n",
            "config/suites.yaml": json.dumps(
                {"version": 1, "suites": {"unit": {"runner": "pytest", "run": command}}}
            ),
        }
        for n in range(tests):
            name = f"tests/test_part{n // TESTS_PER_FILE}.py"
            test = f"\n\ndef test_total_{n}():\n    assert total({n}) == {n}\n"
            files[name] = files.get(name, "from shop import total\n") + test
        files |= {f"assets/{n // 100}/{n}.txt": str(n) for n in range(other_files)}
        for name, text in files.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_text(text)
        run(path, "git", "add", ".")
        run(path, "git", "-c", "gc.auto=0", "commit", "-qm", "Add tests")
        run(path, data.binary, "test", "--bind")

    return data.kept(f"ledger-suite-{tests}-{other_files}", build)
