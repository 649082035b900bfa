"""The client against a real llama.cpp, whose `llama-server` must be on the PATH."""

import shutil
import subprocess
import time

import pytest

import graphinsight_core as gi
from graphinsight_core.models.protocol import PromptText
from graphinsight_core.models.server import ServerModel
from tests import needs
from tests.mock_server import closed_url

pytestmark = pytest.mark.llamacpp

CONTEXT = 4096
START_SECONDS = 120
# With 70 edges a prompt has over 1,024 tokens, so the four slots cannot each hold one.
EDGES = "source,target,weight\n" + "".join(f"{n},{n + 1},{n % 5 + 1}\n" for n in range(10, 80))


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("llama") / "server.log"


@pytest.fixture(scope="module")
def url(log):
    program = shutil.which("llama-server") or needs.missing("llama.cpp's llama-server on the PATH")
    from tests.server.gguf_model import write_gguf  # which imports torch

    weights, url = write_gguf(log.with_name("smollm2.gguf")), closed_url()
    where = ["--host", "127.0.0.1", "--port", url.rpartition(":")[2]]
    command = [program, "--model", weights, "-c", str(CONTEXT), *where]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            deadline = time.monotonic() + START_SECONDS
            while not ServerModel(url).check().ok:
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.5)
            yield url
        finally:
            server.kill()


def test_it_takes_every_setting_and_answers_sensibly(url):
    model = ServerModel(url)
    [completion] = model.complete([PromptText("", "", "What is the capital of France?")])
    assert "Paris" in completion.text and completion.note == ""
    assert (model.info.engine, model.check().context) == ("llama.cpp", CONTEXT)


def test_a_prompt_beyond_the_context_is_too_long(url):
    [completion] = ServerModel(url).complete([PromptText("1" * CONTEXT, "", "?")])
    assert completion.ending == "too_long"


def test_a_run_of_48_questions_completes_though_the_shared_cache_fills(url, log, store, tmp_path):
    """Every question gets a reply. This small model's replies need not be right, or readable."""
    (file := tmp_path / "edges.csv").write_text(EDGES)
    trials = gi.run(
        "llama",
        model=ServerModel(url),
        graphs=[gi.read_graph(file)],
        tasks=["has_edge"],
        questions=48,
        methods=["raw"],
    )
    assert "Context size has been exceeded" in log.read_text()
    assert len(trials) == 48 and not {"error", "too_long"} & set(trials.status)
