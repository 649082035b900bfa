"""Downloading and loading, and each way in which they fail."""

import errno
import socket
from threading import Event, Thread
from types import SimpleNamespace

import pytest
from huggingface_hub import constants

from graphinsight_core.models.embedded import EmbeddedModel, download
from graphinsight_core.models.protocol import Watch
from tests.embedded.mock_hub import MockHub
from tests.embedded.tiny_models import describe, edit_settings, question, save_model

pytestmark = pytest.mark.model

NAME = "maker/tiny"
PROMPTS = [question(describe(2)), question(describe(3))]


def point_at(url, monkeypatch):
    monkeypatch.setattr(constants, "ENDPOINT", url)
    template = url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)


@pytest.fixture(autouse=True)
def hub(folder, tmp_path, monkeypatch):
    with MockHub(folder) as hub:
        Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        point_at(hub.url, monkeypatch)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        yield hub
        hub.weights_flow.set()
        hub.shutdown()


def failure(name=NAME):
    first, second = EmbeddedModel(str(name)).complete(PROMPTS)
    assert (first.ending, second.ending, first.text) == ("error", "error", "")
    assert first.note == second.note
    return first.note


def is_answered(model, watch=None):
    return [(each.ending, each.note) for each in model.complete(PROMPTS, watch)] == [
        ("cut_off", "")
    ] * len(PROMPTS)


def test_only_the_needed_files_are_downloaded_with_progress(hub, folder):
    needed = sorted(file.name for file in folder.iterdir())
    for extra in ("pytorch_model.bin", "model.onnx", "modeling.py", "other.safetensors"):
        (folder / extra).write_text("unwanted")
    model, shares = EmbeddedModel(NAME), []
    assert model.measure(PROMPTS[0]).estimated
    assert hub.requests == 0
    watch = Watch(on_progress=lambda what, share: "Downloading" in what and shares.append(share))
    assert is_answered(model, watch)
    assert sorted(hub.fetched) == needed
    assert shares[-1] == 1
    assert not model.measure(PROMPTS[0]).estimated
    assert model.info.engine.startswith("transformers on ")


def test_a_downloaded_model_needs_no_network(hub, tmp_path):
    hub.folder = save_model(tmp_path / "in several files", shard="20KB")
    assert is_answered(EmbeddedModel(NAME))
    hub.requests = 0
    assert is_answered(EmbeddedModel(NAME))
    assert hub.requests == 0


def test_a_broken_transfer_is_tried_again(hub):
    hub.breaks = 1
    assert is_answered(EmbeddedModel(NAME))
    assert hub.fetched.count("model.safetensors") == 2


def test_a_failed_download_is_finished_on_the_next_try(hub):
    model = EmbeddedModel(NAME)
    hub.refusals = {"model.safetensors": (403, "")}
    assert "could not be downloaded" in model.complete(PROMPTS)[0].note
    hub.refusals = {}
    assert is_answered(model)


def test_a_stalled_download_can_be_stopped_and_taken_up(hub):
    model, stop = EmbeddedModel(NAME), Event()
    hub.weights_flow.clear()
    watch = Watch(on_progress=lambda *_: hub.weights_asked.is_set() and stop.set(), stop=stop)
    assert [each.ending for each in model.complete(PROMPTS, watch)] == ["stopped"] * 2
    hub.weights_flow.set()
    assert is_answered(model)


@pytest.mark.parametrize(
    ("refusals", "advice"),
    [
        ({"/": (401, "RepoNotFound")}, "Check the spelling"),
        ({"/resolve/": (401, "GatedRepo")}, "Accept its terms"),
        ({"/": (503, "")}, "try again"),
    ],
)
def test_the_hubs_refusals(hub, refusals, advice):
    hub.refusals = refusals
    assert advice in failure()


def test_no_network(monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        point_at(f"http://127.0.0.1:{deaf.getsockname()[1]}", monkeypatch)
        assert "internet connection" in failure()


def test_offline_mode(monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "HF_HUB_OFFLINE" in failure()


def test_a_full_disk(monkeypatch):
    def fill(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(download, "hf_hub_download", fill)
    assert "Free some disk space" in failure()


def test_a_folder_that_is_not_there(tmp_path):
    assert "There is no folder" in failure(tmp_path / "misspelt")


def test_pickled_weights_are_not_loaded(hub, folder):
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    assert "safetensors" in failure()
    assert "safetensors" in failure(folder)
    assert hub.fetched == []


@pytest.mark.parametrize(
    ("file", "changes", "cause"),
    [
        ("tokenizer_config.json", {"chat_template": None}, "not a chat model"),
        ("tokenizer_config.json", {"chat_template": "{{ raise_exception('No') }}"}, "template"),
        ("config.json", {"model_type": "vit"}, "not a chat model"),
        ("config.json", {"model_type": "unheard_of"}, "Upgrade transformers"),
        ("config.json", {"model_type": "own", "auto_map": {"AutoConfig": "own.C"}}, "own code"),
        ("config.json", {"quantization_config": {"quant_method": "gptq"}}, "quantised"),
    ],
)
def test_an_unusable_model_is_refused_before_its_weights_come(hub, folder, file, changes, cause):
    edit_settings(folder, file, **changes)
    assert cause in failure()
    assert cause in failure(folder)
    assert "model.safetensors" not in hub.fetched


def test_code_in_a_models_folder_is_not_run(folder, tmp_path):
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
    edit_settings(folder, "config.json", auto_map=classes)
    assert is_answered(EmbeddedModel(str(folder)))
    assert not (tmp_path / "ran").exists()


def test_an_older_tokenizer_is_converted(folder):
    from tokenizers import Tokenizer

    Tokenizer.from_file(str(folder / "tokenizer.json")).model.save(str(folder))
    (folder / "tokenizer.json").unlink()
    added = {"256": {"content": "<|start|>", "special": True}}
    added |= {"257": {"content": "<|end|>", "special": True}}
    edit_settings(
        folder, "tokenizer_config.json", tokenizer_class="GPT2Tokenizer", added_tokens_decoder=added
    )
    assert is_answered(EmbeddedModel(NAME))


@pytest.mark.parametrize("file", ["model.safetensors", "config.json", "tokenizer.json"])
def test_a_damaged_file_is_named(folder, file):
    (folder / file).write_bytes((folder / file).read_bytes()[:100])
    assert f"{file} is damaged" in failure(folder)


@pytest.mark.parametrize("shard", ["weights.bin", "../model.safetensors"])
def test_an_index_may_name_only_safetensors_beside_it(folder, shard):
    (folder / "model.safetensors.index.json").write_text(f'{{"weight_map": {{"a": "{shard}"}}}}')
    assert "index.json is damaged" in failure(folder)


def test_missing_weights_are_not_made_up(folder):
    edit_settings(folder, "config.json", num_hidden_layers=3)
    assert "lack some weights" in failure(folder)


def test_a_model_larger_than_memory(folder, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=1000))
    monkeypatch.setattr("torch.accelerator.current_accelerator", lambda **_: None)
    assert "not enough memory" in failure(folder)


def test_running_out_of_memory_while_answering(model, monkeypatch):
    import torch

    with monkeypatch.context() as patch:
        attention = "torch.nn.functional.scaled_dot_product_attention"
        patch.setattr(attention, lambda *_, **__: torch.empty(2**60))
        assert "not enough memory" in model.complete(PROMPTS)[0].note
    assert is_answered(model)


def test_the_processor_takes_over_from_a_gpu_that_fails(tiny_folder, model):
    (expected,) = model.complete([question("From node 1 to node 2;")])
    absent = EmbeddedModel(str(tiny_folder), "cuda:99")
    (made,) = absent.complete([question("From node 1 to node 2;")])
    assert (made.text, absent.info.engine) == (expected.text, "transformers on cpu")
    assert made.note.startswith("The GPU (cuda:99) failed, so the processor answers")
