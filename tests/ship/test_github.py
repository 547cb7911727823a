"""The scripts of the Action and of the release, with the variables that GitHub's runner gives them."""

import os
import platform
import re
import shutil
import tarfile
from pathlib import Path

import pytest
from conftest import ROOT


@pytest.fixture
def runner(tmp_path):
    files = {
        name: tmp_path / name for name in ["GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_PATH"]
    }
    (tmp_path / "temp").mkdir()
    return files | {
        "GITHUB_ACTIONS": "true",
        "GITHUB_ACTION_PATH": ROOT,
        "RUNNER_TEMP": tmp_path / "temp",
        "RUNNER_OS": "Linux",
        "RUNNER_ARCH": {"x86_64": "X64", "aarch64": "ARM64"}[platform.machine()],
    }


def step(name):
    """The `run` of the Action's step that calls this script."""
    return re.search(rf"run: (.*/action/{name}\")", (ROOT / "action.yml").read_text())[1]


def outputs(runner):
    return dict(line.split("=", 1) for line in runner["GITHUB_OUTPUT"].read_text().splitlines())


def test_the_action_installs_its_own_version_s_release(machine, runner):
    gh = machine.bin / "gh"
    gh.write_text(f'#!/bin/sh\n[ "$3 $5" = "$WANTED" ] && cp "{machine.home}/dist/$7" .\n')
    gh.chmod(0o755)
    version = next((machine.home / "dist").glob("*.tgz")).stem.removeprefix("crosstab-")
    runner |= {"CROSSTAB_REPOSITORY": "a/b", "WANTED": f"v{version} a/b"}
    machine.run(step("install"), **runner)
    folder = runner["GITHUB_PATH"].read_text().strip()
    assert version in machine.run(f"{folder}/crosstab --version").stdout
    for wrong in [{"WANTED": "none"}, {"RUNNER_ARCH": "X86"}]:
        assert "::error " in machine.run(step("install"), status=2, **runner | wrong).stdout


@pytest.mark.parametrize("command", ["", "pytest -k 'not nothing'\n", "cd .\nA=1 pytest | cat"])
def test_the_action_annotates_summarises_and_keeps_the_page(installed, shop, runner, command):
    installed.run("git init -q", shop.parent)
    installed.run(step("install"), **runner)
    runner |= {"CROSSTAB_COMMAND": command, "CROSSTAB_OPTIONS": "--ignore '*capped'"}
    log = installed.run(step("why"), shop, status=1, **runner)
    assert log.stdout.startswith("::warning file=my shop/shop/pricing.py,line=3")
    assert log.stderr.count("test session starts") == 1
    assert runner["GITHUB_STEP_SUMMARY"].read_text().startswith("### 2 tests failed, 10 passed")
    assert outputs(runner)["status"] == "1"
    assert 'id="saved-data"' in Path(outputs(runner)["page"]).read_text()


def test_the_action_passes_with_the_tests_and_never_shows_an_older_run(installed, shop, runner):
    installed.run(step("why"), shop, CROSSTAB_COMMAND="pytest -k test_plain", **runner)
    assert outputs(runner) == {"status": "0"}
    assert runner["GITHUB_STEP_SUMMARY"].read_text() == "The 1 test passed.\n"
    runner["GITHUB_STEP_SUMMARY"].unlink()
    installed.run(step("why"), shop, status=2, CROSSTAB_COMMAND="no-such-runner", **runner)
    assert runner["GITHUB_STEP_SUMMARY"].read_text().startswith("Crosstab could not run")


def test_the_action_experiments_once(machine, runner):
    stand_in = machine.bin / "crosstab"
    stand_in.write_text('#!/bin/sh\necho "$*" >> calls\nexit 1\n')
    stand_in.chmod(0o755)
    options = "--experiments=5 --build 'make -j2' --retries 1"
    machine.run(step("why"), status=1, CROSSTAB_OPTIONS=options, **runner)
    first, *views = (machine.home / "calls").read_text().splitlines()
    assert first == "why --experiments=5 --build make -j2 --retries 1 --format github"
    forms = ["table", "markdown", "html"]
    assert views == [f"why --retries 1 --last --format {form}" for form in forms]


def test_a_release_has_every_system_or_is_refused(machine):
    targets = ["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu", "x86_64-apple-darwin"]
    names = [f"{target}/bin/crosstab" for target in [*targets, "aarch64-apple-darwin"]]
    for name in [*names, "x86_64-pc-windows-msvc/bin/crosstab.exe"]:
        (machine.home / "in" / name).parent.mkdir(parents=True)
        (machine.home / "in" / name).write_text(name)

    def finish(status=0, **variables):
        shutil.rmtree(machine.home / "out", ignore_errors=True)
        line = "mkdir out; touch out/crosstab{.html,-firmware.tar.gz}"
        line += f"; {ROOT}/scripts/finish-release in out"
        return machine.run(line, status=status, PATH=os.environ["PATH"], **variables).stderr

    finish()
    assert len((machine.home / "out/SHA256SUMS").read_text().splitlines()) == 2 + 5 + 5 + 1
    with tarfile.open(next((machine.home / "out").glob("*.tgz"))) as package:
        assert package.getmember("package/bin/win32-x64/crosstab.exe").mode == 0o755
    assert "the tag is v9" in finish(1, GITHUB_REF_TYPE="tag", GITHUB_REF_NAME="v9")
    (machine.home / "in" / names[0]).write_bytes(b"\0GLIBC_2.34\0")
    assert "lacks *-manylinux_2_17_x86_64.whl" in finish(1)
