"""Fetches from the Hugging Face Hub just the files that a model needs."""

import errno
import io
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from threading import Event, Thread
from typing import Any

from huggingface_hub import HfApi, errors, hf_hub_download
from tqdm import tqdm

from graphinsight_core.models.embedded.folder import CONFIG, WEIGHTS, WEIGHTS_INDEX, weight_files
from graphinsight_core.models.embedded.interruptions import (
    StoppedError,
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
POLL_SECONDS = 0.1


def download(name: str, check: Callable[[Path], object], watch: Watch) -> Path:
    """Fetch a model. `check` sees its small files first, and may refuse it before the weights."""
    transfer = _Transfer(name, check)
    # A thread of its own keeps a silent connection from delaying a stop, or the program's exit.
    Thread(target=transfer.run, daemon=True).start()
    try:
        while True:
            finished = wait([transfer.folder], POLL_SECONDS).done
            check_stop(watch)
            watch.on_progress(*transfer.progress())
            if finished:
                return transfer.folder.result()
    finally:
        transfer.abandoned.set()


class _Transfer:
    def __init__(self, name: str, check: Callable[[Path], object]) -> None:
        self.folder: Future[Path] = Future()
        self.abandoned = Event()
        self._name = name
        self._check = check
        self._sizes: dict[str, int] = {}
        self._received: dict[str, float] = {}

    def progress(self) -> tuple[str, float | None]:
        total = sum(self._sizes.values())
        if not total:
            return f"Looking up {self._name}", None
        share = min(1.0, sum(self._received.values()) / total)
        return f"Downloading {self._name} ({total / 1e6:,.0f} MB)", share

    def run(self) -> None:
        try:
            self.folder.set_result(self._fetch_model())
        except UnusableModelError as refusal:
            self.folder.set_exception(refusal)
        except Exception as error:
            self.folder.set_exception(UnusableModelError(_explain(self._name, error)))

    def _fetch_model(self) -> Path:
        listing = HfApi().model_info(
            self._name, files_metadata=True, timeout=LISTING_TIMEOUT_SECONDS
        )
        offered = {file.rfilename: file.size or 0 for file in listing.siblings or ()}
        if CONFIG not in offered or not {WEIGHTS, WEIGHTS_INDEX} & offered.keys():
            raise UnusableModelError(
                f"{self._name} has no transformers weights in the safetensors format, the only "
                "kind that is loaded. Choose a model that has them."
            )
        wanted = SETTINGS_FILES + (() if "tokenizer.json" in offered else OLDER_TOKENIZER_FILES)
        folder = self._fetch(CONFIG).parent
        for file in wanted:
            if file in offered:
                self._fetch(file)
        self._check(folder)
        self._received = dict.fromkeys(weight_files(folder), 0)
        self._sizes = {file: offered.get(file, 0) for file in self._received}
        for file, size in self._sizes.items():
            self._fetch(file)
            self._received[file] = size
        return folder

    def _fetch(self, file: str) -> Path:
        received, abandoned = self._received, self.abandoned

        class Meter(tqdm):  # type: ignore[misc]
            def __init__(self, **options: Any) -> None:
                super().__init__(initial=options.get("initial", 0), file=io.StringIO())

            def update(self, n: float | None = 1) -> None:
                if abandoned.is_set():
                    raise StoppedError
                self.n += n or 0
                received[file] = self.n

        if abandoned.is_set():
            raise StoppedError
        return Path(hf_hub_download(self._name, file, tqdm_class=Meter))


def _explain(name: str, error: Exception) -> str:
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
