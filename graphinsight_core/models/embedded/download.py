"""Fetches from the Hugging Face Hub just the files that a model needs."""

import errno
import io
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from threading import Thread
from typing import Any

from huggingface_hub import HfApi, errors, hf_hub_download
from tqdm import tqdm

from graphinsight_core.models.embedded.folder import CONFIG, WEIGHTS, WEIGHTS_INDEX, weight_files
from graphinsight_core.models.embedded.interruptions import (
    POLL_SECONDS,
    UnusableModelError,
    check_stop,
    first_line,
)
from graphinsight_core.models.protocol import Watch

SETTINGS_FILES = (
    WEIGHTS_INDEX,
    "generation_config.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "chat_template.jinja",
    "chat_template.json",
    "tokenizer.json",
)
# Needed only by a model that has no tokenizer.json.
OLDER_TOKENIZER_FILES = ("tokenizer.model", "vocab.json", "merges.txt", "added_tokens.json")
LISTING_TIMEOUT_SECONDS = 20


def download(name: str, check: Callable[[Path], object], watch: Watch) -> Path:
    """Fetch a model. `check` sees its small files first, and may refuse it before the weights."""
    folder = Future[Path]()
    latest = deque[tuple[str, float | None]]([(f"Looking up {name}", None)], maxlen=1)
    transfer = Watch(on_progress=lambda activity, share: latest.append((activity, share)))

    def work() -> None:
        try:
            folder.set_result(_fetch_model(name, check, transfer))
        except Exception as error:
            folder.set_exception(UnusableModelError(_explain(name, error)))

    # A thread of its own keeps a silent connection from delaying a stop, or the program's exit.
    Thread(target=work, daemon=True).start()
    try:
        while True:
            finished = wait([folder], POLL_SECONDS).done
            check_stop(watch)
            watch.on_progress(*latest[0])
            if finished:
                return folder.result()
    finally:
        transfer.stop.set()


def _fetch_model(name: str, check: Callable[[Path], object], watch: Watch) -> Path:
    listing = HfApi().model_info(name, files_metadata=True, timeout=LISTING_TIMEOUT_SECONDS)
    sizes = {file.rfilename: file.size or 0 for file in listing.siblings or ()}
    if CONFIG not in sizes or not {WEIGHTS, WEIGHTS_INDEX} & sizes.keys():
        raise UnusableModelError(
            f"{name} has no transformers weights in the safetensors format, the only kind that is "
            "loaded. Choose a model that has them."
        )
    fetched = total = 0  # bytes of the weights, once those are known

    def report(received: float) -> None:
        check_stop(watch)
        if total:
            share = min(1.0, (fetched + received) / total)
            watch.on_progress(f"Downloading {name} ({total / 1e6:,.0f} MB)", share)

    class Meter(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(initial=options.get("initial", 0), file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            report(self.n)

    folder = Path(hf_hub_download(name, CONFIG, tqdm_class=Meter)).parent
    for file in SETTINGS_FILES + (() if "tokenizer.json" in sizes else OLDER_TOKENIZER_FILES):
        if file in sizes:
            hf_hub_download(name, file, tqdm_class=Meter)
    check(folder)
    total = sum(sizes.get(file, 0) for file in weight_files(folder))
    for file in weight_files(folder):
        report(0)
        hf_hub_download(name, file, tqdm_class=Meter)
        fetched += sizes.get(file, 0)
    return folder


def _explain(name: str, error: Exception) -> str:
    if isinstance(error, UnusableModelError):
        return str(error)
    if isinstance(error, errors.GatedRepoError):
        return (
            f"{name} is gated. Accept its terms on its Hugging Face page and sign in with "
            "`hf auth login`, or choose another model."
        )
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return (
            f"There is no folder or Hugging Face model named {name}. Check the spelling; for a "
            "private model, sign in with `hf auth login`."
        )
    if isinstance(error, errors.OfflineModeIsEnabled):
        return f"{name} is not on this computer. Unset HF_HUB_OFFLINE so that it can be downloaded."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EACCES, errno.EROFS):
        return (
            f"{name} could not be saved ({error.strerror}). Free some disk space, or set HF_HOME "
            "to a folder that you can write to."
        )
    return (
        f"{name} could not be downloaded ({first_line(error)}). Check the internet connection and "
        "try again, or give the folder of a model that is already on this computer."
    )
