"""Gets an embedded model from Hugging Face, once."""

import logging
import shutil
import sys
from pathlib import Path

from filelock import FileLock
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import HfHubHTTPError

from bot.partner.models.choice import DEFAULT_MODEL, file_for
from bot.partner.models.client import ModelUnavailable
from bot.partner.models.convert import SOURCE_FILES, check_convertible, convert

_QUANTISED = {DEFAULT_MODEL: (f"{DEFAULT_MODEL}-GGUF", "smollm2-1.7b-instruct-q4_k_m.gguf")}


def fetch(name: str, folder: Path) -> Path:
    file = file_for(name, folder)
    if file.is_file():
        return file
    if name.endswith(".gguf"):
        raise ModelUnavailable(f"There is no file {file}. Correct DESKMATE_LLM_MODEL.")
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    # Kept after an interruption, so that finished files are not fetched again.
    scratch = file.with_suffix(".download")
    scratch.mkdir(parents=True, exist_ok=True)
    with FileLock(file.with_suffix(".lock")):
        if not file.is_file():
            (_publishers_file(name, scratch) or _converted(name, scratch)).replace(file)
        shutil.rmtree(scratch, ignore_errors=True)
    return file


def _publishers_file(name: str, scratch: Path) -> Path | None:
    try:
        return _download(*_QUANTISED[name], scratch) if name in _QUANTISED else None
    except ModelUnavailable:
        return None


def _converted(name: str, scratch: Path) -> Path:
    check_convertible(name, _download(name, "config.json", scratch))
    for source in SOURCE_FILES:
        _download(name, source, scratch)
    sys.stderr.write(f"Converting {name} for llama.cpp.\n")
    return convert(scratch)


def _download(repository: str, filename: str, scratch: Path) -> Path:
    try:
        return Path(hf_hub_download(repository, filename, local_dir=scratch))
    except Exception as error:  # the hub's client raises its own errors, its HTTP library's and the system's
        root = error.__cause__ or error
        if isinstance(root, HfHubHTTPError):
            cause = f"the hub answered HTTP {root.response.status_code} for {filename}"
        else:
            cause = str(root).partition("\n")[0].rstrip(".") or type(root).__name__
        raise ModelUnavailable(
            f"Cannot download the partner's model {repository} ({cause}). Check the connection to "
            "huggingface.co, or set DESKMATE_LLM_URL to a server or DESKMATE_LLM_MODEL to a .gguf file."
        ) from error
