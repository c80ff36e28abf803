"""The wheel is whole, and works away from the checkout where it cannot write."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from numba.core.caching import UserProvidedCacheLocator

ROOT = Path(__file__).parents[1]
INSTALLED_AS = {"graphrec": "graphrec", "loaders": "graphrec/loaders", "cypher": "graphrec/cypher"}
BUILD = "import sys, setuptools.build_meta as backend; backend.build_wheel(sys.argv[1])"
DEMO = """
import sys, graphrec.cli, graphrec.cypher, graphrec.loaders
for module in (graphrec, graphrec.cypher, graphrec.loaders):
    assert module.__file__.startswith(sys.argv[1]), module.__file__
sys.argv = ["graphrec", "demo", "--events", "3000"]
graphrec.cli.main()
"""


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy to build from, since a build leaves files behind."""
    folder = tmp_path_factory.mktemp("source")
    for name in INSTALLED_AS:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def unpacked(source, tmp_path_factory):
    wheels, folder = tmp_path_factory.mktemp("wheels"), tmp_path_factory.mktemp("installed")
    subprocess.run([sys.executable, "-c", BUILD, wheels], cwd=source, check=True)
    with ZipFile(next(wheels.glob("*.whl"))) as wheel:
        wheel.extractall(folder)
    paths = [folder, *folder.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    yield folder
    for path in paths:
        path.chmod(0o755)


def lend_compiled_kernels(unpacked, cache):
    """Save a compilation where the checkout has done it. Numba checks each source's date."""
    for index in (ROOT / "graphrec").rglob("*.nbi"):
        original = index.parents[1] / f"{index.name.partition('.')[0]}.py"
        installed = unpacked / original.relative_to(ROOT)
        if installed.exists():
            os.utime(installed, ns=(original.stat().st_mtime_ns,) * 2)
            folder = cache / UserProvidedCacheLocator.get_suitable_cache_subpath(str(installed))
            folder.mkdir(parents=True, exist_ok=True)
            for file in index.parent.glob(f"{index.stem}.*"):
                shutil.copy(file, folder)


def test_the_wheel_holds_every_file_of_the_package(source, unpacked):
    expected = {
        f"{place}/{file}"
        for name, place in INSTALLED_AS.items()
        for file in files_in(source / name)
    }
    assert {file for file in files_in(unpacked) if ".dist-info/" not in file} == expected


def test_the_demo_runs_from_a_read_only_install(unpacked, tmp_path):
    lend_compiled_kernels(unpacked, tmp_path / "kernels")
    before = files_in(unpacked)
    environment = os.environ | {
        "PYTHONPATH": str(unpacked),
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "XDG_DATA_HOME": str(tmp_path / "data"),
        "NUMBA_CACHE_DIR": str(tmp_path / "kernels"),
        "PYTHONDONTWRITEBYTECODE": "1",  # Root can write even there.
    }
    work = tmp_path / "work"
    work.mkdir()
    demo = subprocess.run(
        [sys.executable, "-c", DEMO, unpacked],
        cwd=work,
        env=environment,
        capture_output=True,
        encoding="utf-8",
    )
    assert demo.returncode == 0, demo.stderr
    assert "Emma + Clara" in demo.stdout and "item-knn" in demo.stdout
    assert files_in(unpacked) == before
    assert not files_in(work)
