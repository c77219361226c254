"""The optional parts of an install, and the command that adds one to this very install."""

import json
import os
import shlex
import subprocess
import sys
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

from whenabouts.core.errors import MissingExtraError

_PROJECT = "whenabouts"
_MODULES = {
    "gpu": ("torch", "transformers"),
    "ray": ("ray",),
    "train": ("accelerate", "h5py", "peft", "tensorboard", "torch", "transformers"),
}


def has_extra(extra: str) -> bool:
    return all(map(find_spec, _MODULES[extra]))


def require_extra(extra: str, needed_for: str) -> None:
    if not has_extra(extra):
        raise MissingExtraError(f'{needed_for} needs the extra "{extra}". Install it with: {install_line(extra)}')


def install_line(extra: str) -> str:
    environment, wanted = Path(sys.prefix), f"{_PROJECT}[{extra}]"
    if (receipt := environment / "uv-receipt.toml").exists():
        words = ["uv", "tool", "install", *_uv_tool_arguments(receipt, extra)]
    elif (environment / "pipx_metadata.json").exists():
        words = ["pipx", "runpip", environment.name, "install", wanted]
    elif (distribution(_PROJECT).read_text("INSTALLER") or "").strip() == "uv":
        words = ["uv", "pip", "install", "--python", sys.executable, wanted]
    else:
        words = [sys.executable, "-m", "pip", "install", wanted]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _uv_tool_arguments(receipt: Path, extra: str) -> list[str]:
    """uv makes a tool's environment anew, so it must be told again where from, and which extras there were."""
    import tomllib

    own = tomllib.loads(receipt.read_text(encoding="utf-8"))["tool"]["requirements"][0]
    wanted = f"{_PROJECT}[{','.join(sorted({*own.get('extras', ()), extra}))}]"
    if not (origin := json.loads(distribution(_PROJECT).read_text("direct_url.json") or "{}")):
        return [wanted]
    url = origin["url"]
    if repository := origin.get("vcs_info"):
        url = f"{repository['vcs']}+{url}" + (f"@{asked}" if (asked := repository.get("requested_revision")) else "")
    return [*["--editable"] * bool(origin.get("dir_info", {}).get("editable")), f"{wanted} @ {url}"]
