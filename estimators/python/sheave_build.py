"""Builds the package for pip (PEP 517) with make and the standard library, so that no package index is needed."""

from __future__ import annotations

import base64
import hashlib
import io
import os
import re
import shutil
import subprocess
import sysconfig
import tarfile
import tempfile
import tomllib
import zipfile
from pathlib import Path
from typing import Any

SOURCES = ("LICENSE", "Makefile", "README.md", "pyproject.toml", "estimators", "lib")


def _project() -> dict[str, Any]:
    project: dict[str, Any] = tomllib.loads(Path("pyproject.toml").read_text())["project"]
    project["version"] = re.findall(r'SHEAVE_VERSION "(.*)"', Path("lib/include/sheave/error.h").read_text())[0]
    return project


def _metadata(project: dict[str, Any]) -> bytes:
    lines = ["Metadata-Version: 2.1", f"Name: {project['name']}", f"Version: {project['version']}"]
    lines += [f"Summary: {project['description']}", f"License: {project['license']['text']}"]
    lines += [f"Requires-Python: {project['requires-python']}", "Description-Content-Type: text/markdown"]
    lines += [f"Requires-Dist: {need}" for need in project["dependencies"]]
    for extra, needs in project["optional-dependencies"].items():
        lines += [f"Provides-Extra: {extra}", *(f'Requires-Dist: {need}; extra == "{extra}"' for need in needs)]
    return "\n".join([*lines, "", Path(project["readme"]).read_text(encoding="utf-8")]).encode()


def _is_installed(package: str) -> bool:
    query = ["dpkg-query", "-W", "-f", "${db:Status-Status}", package]
    return bool(shutil.which(query[0])) and subprocess.run(query, capture_output=True).stdout == b"installed"


def _advice() -> str:
    text = Path("lib/packaging/deps.mk").read_text().replace("\\\n", " ")
    packages = ["make", *re.findall(r"^BUILD_PACKAGES *:= *(.*)", text, re.MULTILINE)[0].split()]
    missing = [package for package in packages if not _is_installed(package)]
    return f"On Debian, this installs what it needs: sudo apt install {' '.join(missing or packages)}"


def _make(build: Path) -> None:
    jobs = [] if "-j" in os.environ.get("MAKEFLAGS", "") else [f"-j{len(os.sched_getaffinity(0))}"]
    command = ["make", "-s", *jobs, f"BUILD={build}", f"CFLAGS={os.environ.get('CFLAGS', '-O2')}", "python"]
    if not shutil.which("make") or subprocess.run(command, close_fds=False).returncode != 0:
        raise SystemExit(f"Sheave's C libraries could not be built. {_advice()}")


def _record(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def _dist_info(project: dict[str, Any], tag: str) -> dict[str, bytes]:
    scripts = "".join(f"{name} = {target}\n" for name, target in project["scripts"].items())
    return {
        "METADATA": _metadata(project),
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: sheave_build\nRoot-Is-Purelib: false\nTag: {tag}\n".encode(),
        "entry_points.txt": f"[console_scripts]\n{scripts}".encode(),
        "LICENSE": Path("LICENSE").read_bytes(),
    }


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    """Builds the C libraries afresh in a temporary folder, and packs them with the Python source."""
    project = _project()
    stem, tag = f"{project['name']}-{project['version']}", "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
    with tempfile.TemporaryDirectory() as build:
        _make(Path(build))
        staged = Path(build, "python")
        files = {
            str(path.relative_to(staged)): path.read_bytes() for path in sorted(staged.rglob("*")) if path.is_file()
        }
    files |= {f"{stem}.dist-info/{name}": content for name, content in _dist_info(project, tag).items()}
    record = f"{stem}.dist-info/RECORD"
    files[record] = ("".join(map(_record, files, files.values())) + f"{record},,\n").encode()
    with zipfile.ZipFile(Path(wheel_directory, f"{stem}-{tag}.whl"), "w") as wheel:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return f"{stem}-{tag}.whl"


def _as_published(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return None if "__pycache__" in entry.name else entry


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """Packs all that a wheel is built from."""
    project = _project()
    stem, metadata = f"{project['name']}-{project['version']}", _metadata(project)
    Path(sdist_directory).mkdir(parents=True, exist_ok=True)
    with tarfile.open(Path(sdist_directory, f"{stem}.tar.gz"), "w:gz") as archive:
        for source in SOURCES:
            archive.add(source, f"{stem}/{source}", filter=_as_published)
        entry = tarfile.TarInfo(f"{stem}/PKG-INFO")
        entry.size = len(metadata)
        archive.addfile(entry, io.BytesIO(metadata))
    return f"{stem}.tar.gz"


if __name__ == "__main__":
    print(build_sdist(os.environ.get("BUILD", "build")))
