"""The wheel, the npm package and the archive, used as their users would."""

import os
import re
import signal
import subprocess
import tarfile
import time
from pathlib import Path

import pytest
from conftest import DIST, ROOT

FOUND = "total -= amount * 10"


def test_the_wheel_goes_from_failing_tests_to_the_page(installed, shop):
    doctor = installed.run("crosstab doctor", shop).stdout
    assert "would run: pytest" in doctor and "ok       the package pytest" in doctor
    assert FOUND in installed.run("crosstab why -- pytest", shop, status=1).stdout
    installed.run("crosstab why --last --open", shop, status=1, BROWSER="cp %s ../opened.html")
    opened = (shop.parent / "opened.html").read_text()
    blank, holders = re.subn(r'<script type="text/plain" id="saved-.*\n', "", opened)
    assert holders == 2 and blank == (ROOT / "web/dist/crosstab.html").read_text()
    assert blank.encode() in (installed.home / "installed/crosstab").read_bytes()


def test_under_uvx_the_tests_keep_their_own_python(machine, shop):
    line = f"uvx --from {machine.home}/dist/*.whl crosstab why -- python -m pytest"
    assert FOUND in machine.run(line, shop, status=1).stdout


@pytest.mark.parametrize("manager", ["npx", "yarn"])
def test_the_npm_package_ranks_a_javascript_project(machine, tmp_path, manager):
    (tmp_path / "package.json").write_text('{"scripts": {"test": "node --test"}}')
    (tmp_path / "abs.js").write_text(
        "exports.abs = (n) => {\n  if (n < 0) {\n    return n;\n  }\n  return n;\n};\n"
    )
    (tmp_path / "abs.test.js").write_text(
        "const test = require('node:test'), assert = require('node:assert');\n"
        "const { abs } = require('./abs');\n"
        "for (const n of [1, 2, 3, -1]) test(`of ${n}`, () => assert.equal(abs(n), Math.abs(n)));\n"
    )
    line = f"npx --yes --package {machine.home}/dist/*.tgz crosstab why"
    if manager == "yarn":
        (tmp_path / "yarn.lock").touch()
        (tmp_path / ".yarnrc.yml").write_text(
            "enableNetwork: false\nenableTelemetry: false\nenableGlobalCache: false\n"
            f"globalFolder: {machine.home}/yarn\n"
        )
        yarn, (package,) = os.environ["CROSSTAB_YARN"], machine.home.glob("dist/*.tgz")
        machine.run(f"{yarn} add --dev crosstab@file:{package}", tmp_path)
        line = f"{yarn} crosstab why"
    report = machine.run(line, tmp_path, status=1).stdout
    assert "1. abs.js:3" in report and "abs(n=-1)" in report


def test_the_npm_launcher_passes_signals_on_and_names_a_system_that_it_lacks(machine):
    machine.run("tar -xzf dist/*.tgz")
    line = ["node", "package/launch.cjs", "why", "--list", ": > up; cat pipe", "--each", "{test}"]
    os.mkfifo(machine.home / "pipe")
    with subprocess.Popen(line, cwd=machine.home, env=machine.env) as launcher:
        while not (machine.home / "up").exists() and launcher.poll() is None:
            time.sleep(0.05)
        launcher.send_signal(signal.SIGTERM)
        assert launcher.wait(timeout=120) == 130
    (only,) = (machine.home / "package/bin").iterdir()
    only.rename(only.with_name("other"))
    assert "only for other" in machine.run("node package/launch.cjs", status=2).stderr


def test_the_command_runs_on_glibc_2_17(machine):
    (wheel,), (archive,) = DIST.glob("*.whl"), DIST.glob("*.tar.gz")
    assert "manylinux_2_17_" in wheel.name
    with tarfile.open(archive) as packed:
        assert any(name.endswith("/LICENSE-MIT") for name in packed.getnames())
    old = Path(os.environ["OLD_GLIBC"])
    (loader,) = old.glob("ld-linux-*.so.?")
    machine.run(f"tar -xzf {archive} --strip-components 1")
    libgcc = old.parents[2] / "lib"
    line = f"{loader} --library-path {old}:{libgcc} ./crosstab why {ROOT}/examples/shop.xtab"
    done = machine.run(line, status=1, LD_DEBUG="libs")
    assert FOUND in done.stdout and f"calling init: {old}/libc.so.6" in done.stderr
    # A search path of the machine that built it would lead to whatever the user has there.
    headers = subprocess.check_output(["readelf", "-d", machine.home / "crosstab"], text=True)
    assert "RPATH" not in headers and "RUNPATH" not in headers
