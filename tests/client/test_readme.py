"""The commands and programs of clients/README.md, as they are written there."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
README = (ROOT / "clients/README.md").read_text(encoding="utf-8")
TOLD = """\
people: 1 joints: 17
enrolled: Zoë photos: 1
trained: cheering standing
posture: cheering
"""


def blocks(language):
    return re.findall(f"```{language}\n(.*?)```", README, re.DOTALL)


def run_example(language, stack, photo, clone):
    """The example's folder, once its commands have run in a copy of the clone."""
    made = shutil.ignore_patterns(".venv", "node_modules", "build", "kinesia?api")
    shutil.copytree(ROOT / "clients/examples", clone / "clients/examples", ignore=made)
    shutil.copy(ROOT / "openapi.yaml", clone)
    (clone / "clients/examples/photo.jpg").write_bytes(photo)
    [commands] = [block for block in blocks("sh") if f"cd clients/examples/{language}" in block]
    environment = os.environ | {
        "KINESIA_URL": stack.url,
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PYTHONPATH": "",
    }
    ran = subprocess.run(
        ["bash", "-ec", commands], cwd=clone, env=environment, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert ran.stdout.endswith(TOLD)
    return clone / "clients/examples" / language


@pytest.fixture(scope="module")
def operations():
    paths = yaml.safe_load((ROOT / "openapi.yaml").read_bytes())["paths"]
    return {operation["operationId"] for path in paths.values() for operation in path.values()}


def test_a_generated_python_client_is_whole_and_works(stack, photo, operations, tmp_path):
    folder = run_example("python", stack, photo, tmp_path)
    calls = [call.relative_to(folder) for call in folder.glob("kinesia_api/api/*/[a-z]*.py")]
    assert {call.stem for call in calls} == operations
    modules = ", ".join(".".join(call.with_suffix("").parts) for call in calls)
    subprocess.run([folder / ".venv/bin/python", "-c", f"import {modules}"], cwd=folder, check=True)


def test_a_generated_typescript_client_is_whole_and_works(stack, photo, operations, tmp_path):
    source = (
        run_example("typescript", stack, photo, tmp_path) / "kinesia-api/sdk.gen.ts"
    ).read_text()
    calls = {name.lower() for name in re.findall(r"export const (\w+)", source)}
    assert calls == {operation.replace("_", "") for operation in operations}
    assert "in: 'query'" not in source, "it would send the key in the URL"


def test_the_sdks_example_works(stack, photo, tmp_path, monkeypatch, capsys):
    (tmp_path / "photo.jpg").write_bytes(photo)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KINESIA_URL", stack.url)
    exec(*blocks("python"), {})
    assert re.fullmatch(r"None|[\d.]+", capsys.readouterr().out.strip())
