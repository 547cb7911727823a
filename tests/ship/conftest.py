"""The built packages, and a machine that has no Rust and knows nothing of the checkout.

scripts/suite-full/80-ship builds them, and names their folder in CROSSTAB_DIST.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DIST = Path(os.environ["CROSSTAB_DIST"])


class Machine:
    def __init__(self, home):
        self.home, self.bin = home, home / "bin"
        self.bin.mkdir()
        for name in [
            "sh",
            "bash",
            "env",
            "cat",
            "cp",
            "sed",
            "mktemp",
            "tar",
            "gzip",
            "git",
            "node",
            "npm",
            "npx",
            "nvim",
        ]:
            (self.bin / name).symlink_to(shutil.which(name))
        dropped = ("CROSSTAB_", "CARGO", "RUST", "GITHUB_", "XDG_", "PYTEST_", "VIRTUAL_ENV")
        self.env = {key: to for key, to in os.environ.items() if not key.startswith(dropped)}
        # Under CI, `why` records no values.
        self.env.pop("CI", None)
        # The last folder has Python with pytest, pipx and uv.
        folders = [home / "installed", self.bin, Path(sys.executable).parent]
        self.env["PATH"] = os.pathsep.join(map(str, folders))
        for name in ["PIPX_HOME", "UV_CACHE_DIR", "UV_TOOL_DIR", "npm_config_cache"]:
            self.env[name] = str(home / name)
        for kind in ["CONFIG", "DATA", "STATE", "CACHE"]:
            self.env[f"XDG_{kind}_HOME"] = str(home / kind)
        self.env.update(PIPX_BIN_DIR=str(folders[0]), PIPX_MAN_DIR=str(home / "man"))
        self.env.update(UV_PYTHON=sys.executable, UV_OFFLINE="1", npm_config_offline="true")
        assert not any(shutil.which(tool, path=self.env["PATH"]) for tool in ["cargo", "rustc"])
        shutil.copytree(DIST, home / "dist")

    def run(self, line, folder=None, status=0, **variables):
        done = subprocess.run(
            ["bash", "-c", line],
            cwd=folder or self.home,
            env={**self.env, **{key: str(to) for key, to in variables.items()}},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done


def block(page, language, holding):
    """The first block of code on a page of the manual that holds this text."""
    blocks = [text.split("```")[0] for text in (ROOT / page).read_text().split(f"```{language}\n")]
    return next(text for text in blocks[1:] if holding in text)


@pytest.fixture
def machine(tmp_path_factory):
    return Machine(tmp_path_factory.mktemp("machine"))


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """A machine on which the wheel was installed by the README's command."""
    machine = Machine(tmp_path_factory.mktemp("machine"))
    lines = block("README.md", "sh", "pipx install").splitlines()
    machine.run(next(line for line in lines if line.startswith("pipx install")))
    return machine


@pytest.fixture
def shop(tmp_path):
    """A Python project whose tests fail because of line 38 of shop/pricing.py."""
    return shutil.copytree(ROOT / "tests/fixtures/tools/python/src", tmp_path / "my shop")
