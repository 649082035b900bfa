"""However a reply is sped up, it is the one that transformers gives to that prompt alone."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from string import ascii_letters

import pytest

from graphinsight_core.models.embedded import EmbeddedModel, compact_linear, packed
from graphinsight_core.models.embedded.network import PACKED_ARCHITECTURES, load_network
from graphinsight_core.models.protocol import PromptText, Watch
from tests.embedded.tiny_models import describe, question, replies_by_transformers, save_model
from tests.needs import missing

pytestmark = pytest.mark.model

LONG, SHORT = describe(19), describe(3, first=7)  # the long one takes two passes
PROMPTS = [
    question(LONG, 1),
    question(SHORT, 8),
    question(LONG, 12, max_tokens=3),
    question(LONG, 1, facts="Node 1 has degree 2."),
    question(LONG, 1),
    PromptText("", "", "Hello", max_tokens=4),
]
LONGROPE = {
    "rope_type": "longrope",
    "rope_theta": 1e4,
    "original_max_position_embeddings": 300,
    "short_factor": [1.0] * 4,
    "long_factor": [4.0] * 4,
}
BAMBA = {
    "attn_layer_indices": [1],
    "mamba_n_heads": 8,
    "mamba_d_head": 8,
    "mamba_d_state": 8,
    "mamba_chunk_size": 32,
}
PLAIN = {
    "sliding window": ("mistral", {"sliding_window": 16}),
    "capped scores": ("gemma2", {"sliding_window": 16, "attn_logit_softcapping": 1.0}),
    "recurrent": ("mamba", {}),
    "convolution and attention": ("lfm2", {"layer_types": ["conv", "full_attention"]}),
    "no cache to keep": ("rwkv", {"attention_hidden_size": 32}),
    "a cache that cannot be continued": ("bamba", BAMBA),
    "learned positions": ("gpt2", {}),
    "positions that depend on length": ("llama", {"rope_parameters": LONGROPE}),
}


def texts(model, prompts):
    completions = model.complete(prompts)
    assert [each.note for each in completions] == [""] * len(prompts)
    return [each.text for each in completions]


def assert_same_as_transformers(folder, prompts=PROMPTS):
    expected = replies_by_transformers(folder, prompts)
    assert len(set(expected)) > 2, "replies that ignore their prompts would prove nothing"
    model = EmbeddedModel(str(folder))
    assert texts(model, prompts) == expected
    assert [texts(model, [prompt])[0] for prompt in prompts] == expected
    assert texts(model, prompts[::-1]) == expected[::-1]


@pytest.mark.parametrize("architecture", PACKED_ARCHITECTURES)
def test_packed_architectures(tmp_path, architecture):
    save_model(tmp_path, architecture, sliding_window=None)
    assert load_network(tmp_path, Watch(), "cpu", "float32").packed
    assert_same_as_transformers(tmp_path)


@pytest.mark.parametrize("kind", PLAIN)
def test_architectures_that_cannot_be_packed(tmp_path, kind):
    architecture, settings = PLAIN[kind]
    save_model(tmp_path, architecture, **settings)
    assert not load_network(tmp_path, Watch(), "cpu", "float32").packed
    assert_same_as_transformers(tmp_path)


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_weights_of_other_types_in_several_files(tmp_path, dtype):
    assert_same_as_transformers(save_model(tmp_path, dtype=dtype, shard="20KB"))


def test_processors_without_the_compact_kernel(tiny_folder, monkeypatch):
    monkeypatch.setattr(compact_linear, "is_available", lambda: False)
    assert_same_as_transformers(tiny_folder)


def test_more_questions_than_one_turn_takes(tiny_folder):
    prompts = [question(SHORT, node, max_tokens=1 + node % 4) for node in range(55)]
    assert_same_as_transformers(tiny_folder, prompts)


def test_questions_and_replies_that_outgrow_the_cache(tiny_folder, monkeypatch):
    monkeypatch.setattr(packed, "SPARE_SLOTS", 4)
    prompts = [question(SHORT, node, 12, facts=describe(13, node // 2)) for node in range(6)]
    assert_same_as_transformers(tiny_folder, prompts)


def test_a_changed_description_is_read_from_its_first_changed_token(tiny_folder, model):
    lines = LONG.splitlines()
    moved = "\n".join([*lines[:-3], *lines[-2:], lines[-3]])
    prompts = [question(text, 12) for text in (LONG, moved, "\n".join(lines[:-1]), SHORT)]
    made = [model.complete([prompt])[0] for prompt in prompts]
    assert [each.text for each in made] == replies_by_transformers(tiny_folder, prompts)
    shares = [each.cached_tokens / each.prompt_tokens for each in made]
    assert (shares[0], 0.5 < shares[1] < shares[2], shares[3] < 0.5) == (0, True, True)


def test_reading_ahead_gives_way_to_a_question_and_loses_nothing(tiny_folder, model):
    prompt, watch, asked = question(LONG), Watch(), []

    def ask_in_the_second_pass(activity, share):
        if share and activity.startswith("Reading"):
            asked.append(pool.submit(model.complete, [prompt]))
            assert watch.stop.wait(30)

    with ThreadPoolExecutor() as pool:
        model.prepare([prompt], replace(watch, on_progress=ask_in_the_second_pass))
    (made,) = asked[0].result()
    assert [made.text] == replies_by_transformers(tiny_folder, [prompt])
    assert made.cached_tokens == packed.TOKENS_PER_PASS


def test_preparing_fetches_nothing():
    model = EmbeddedModel("nobody/not-on-disk")
    model.prepare([question(SHORT)], Watch())
    assert model.info.engine == "transformers"


def test_a_rightly_guessed_ending_saves_passes_and_changes_nothing(model):
    first = texts(model, [question(SHORT, max_tokens=5)])
    passes = []
    model._engine._network.module.register_forward_hook(lambda *_: passes.append(1))
    assert texts(model, [question(SHORT, max_tokens=5)]) == first
    assert len(passes) == 2


def test_a_reply_that_runs_along_another_prompts_prefill(tiny_folder, model):
    asked = [replace(question(SHORT), prefill=letter) for letter in ascii_letters]
    prompt, reply = next(
        (prompt, reply)
        for prompt, reply in zip(asked, texts(model, asked), strict=True)
        if reply[:2].isascii() and len(reply) > 2
    )
    prompts = [prompt, replace(prompt, prefill=prompt.prefill + reply[:2])]
    assert texts(model, prompts) == replies_by_transformers(tiny_folder, prompts)


def test_the_publishers_sampling_is_ignored(tmp_path):
    save_model(tmp_path, "gpt2")
    sampling = '{"do_sample": true, "temperature": 5.0, "repetition_penalty": 9.0}'
    (tmp_path / "generation_config.json").write_text(sampling)
    assert_same_as_transformers(tmp_path)


@pytest.mark.parametrize("size", [1e-9, 1.0, 1e9])
def test_compact_weights_are_not_rounded(size):
    import torch

    if not compact_linear.is_available():
        missing("an x86 processor with AVX2")
    torch.manual_seed(0)
    linear = torch.nn.Linear(64, 64, bias=False, dtype=torch.bfloat16)
    linear.weight.data = ((1 + torch.rand(64, 64)) * torch.logspace(-8, 0, 64) * size).bfloat16()
    recovered = compact_linear.float32_product(linear.weight.data, None)(torch.eye(64)).T
    assert torch.equal(recovered, linear.weight.float())
