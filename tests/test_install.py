"""The package as users get it: installed outside the checkout, with no extras."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*command, cwd):
    done = subprocess.run([str(part) for part in command], cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def uv(*arguments, cwd):
    return run(sys.executable, "-m", "uv", *arguments, cwd=cwd)


def wheel(folder):
    uv("build", "--out-dir", folder / "dist", ROOT, cwd=folder)  # the source archive, and a wheel from that
    return next((folder / "dist").glob("*.whl"))


def git_url(folder):
    if not (ROOT / ".git").exists() or not shutil.which("git"):
        pytest.skip("needs a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.slow
@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_demo_runs_from_a_plain_install(tmp_path, source):
    uv("venv", "--python", sys.executable, "env", cwd=tmp_path)
    uv("pip", "install", "--python", "env", source(tmp_path), cwd=tmp_path)
    scripts = tmp_path / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    run(scripts / "crowdui", "demo", "--out", "demo", cwd=tmp_path)
    assert {".json", ".html", ".csv", ".png"} <= {path.suffix for path in (tmp_path / "demo").rglob("*")}
    run(scripts / "python", "-c", "from crowdui import *", cwd=tmp_path)


def test_help_loads_no_heavy_library():
    script = "import sys, crowdui.cli as c; c.main(['--help'], standalone_mode=False); print(*sys.modules)"
    assert not {"numpy", "pandas", "scipy", "matplotlib", "jinja2", "pydantic"} & set(
        run(sys.executable, "-c", script, cwd=ROOT).split()
    )
