"""The probabilities of a reply's options, and the heads' attention, against transformers' own."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM

from benchmarks.record import generated
from graphinsight_core import InputError
from graphinsight_core.evaluation.runs import create_run
from graphinsight_core.models.embedded import EmbeddedModel, compact_linear, heads
from graphinsight_core.models.embedded.chat import read_chat_format
from graphinsight_core.models.embedded.heads import Head
from graphinsight_core.store.trials import entries
from tests.embedded.tiny_models import describe, question, save_model
from tests.small_runs import answer_run

pytestmark = pytest.mark.model

PROMPT = question(describe(14), 1, facts="Node 1 has degree 2.")


def plain_pass(folder, tokens):
    module = AutoModelForCausalLM.from_pretrained(
        folder, dtype=torch.float32, attn_implementation="eager"
    )
    with torch.inference_mode():
        return module(torch.tensor([tokens]), output_attentions=True)


@pytest.mark.parametrize("architecture", ["llama", "gpt2"])
def test_odds_are_the_first_tokens_probabilities(tmp_path, architecture):
    chat = read_chat_format(save_model(tmp_path, architecture))
    tokens = chat.encode(PROMPT)
    shares, likeliest = (
        plain_pass(tmp_path, tokens.shared + tokens.own).logits[0, -1].softmax(-1).topk(20)
    )
    texts = [chat.decode_after(tokens.own, [token]).strip().lower() for token in likeliest.tolist()]
    unique = [place for place, text in enumerate(texts) if text and texts.count(text) == 1][:3]
    asking = replace(PROMPT, options=(*(texts[place] for place in unique), "no such token"))
    with_options, without = EmbeddedModel(str(tmp_path)).complete(
        [asking, question(describe(14), 2)]
    )
    assert with_options.probabilities == pytest.approx([*shares[unique].tolist(), 0], abs=1e-4)
    assert (len(unique), without.probabilities) == (3, ())


HEADS = [Head(0, 3, 1.5), Head(1, 0, -0.5), Head(1, 2, 1.0)]


def pointing(description):
    starts = [0, *(at + 1 for at, character in enumerate(description) if character == "\n")]
    lines = zip(starts, description.split("\n"), strict=True)
    spans = tuple((start, start + len(line)) for start, line in lines)
    return replace(question(description), max_tokens=0, spans=spans)


@pytest.fixture
def deep_folder(tmp_path, store):
    folder = save_model(tmp_path / "deep", num_hidden_layers=3)
    heads.store_heads(str(folder), HEADS)
    return folder


@pytest.mark.parametrize("is_shared", [True, False])
def test_heads_point_as_transformers_own_attention_does(deep_folder, is_shared):
    prompt = pointing(describe(19))  # it takes two passes
    if not is_shared:
        prompt = replace(prompt, description="", facts=prompt.description)
    tokens = read_chat_format(deep_folder).encode(prompt)
    layers = plain_pass(deep_folder, tokens.shared + tokens.own).attentions
    before = len("user\n") + 1  # a token a byte, after the one that starts the message
    rows = slice(before + prompt.text.index("Q:"), None)
    attention = np.array([layers[layer][0, head, rows].numpy() for layer, head, _ in HEADS])
    sentences = [slice(before + start, before + end + 1) for start, end in prompt.spans]
    scores = torch.tensor(heads.pointing(attention, sentences) @ [head.weight for head in HEADS])
    (made,) = EmbeddedModel(str(deep_folder)).complete([prompt])
    assert made.attention == pytest.approx(scores.log_softmax(0).tolist(), abs=2e-3)
    assert (made.text, made.ending, made.reply_tokens) == ("", "done", 0)


def test_pointing_stops_at_the_last_layer_needed_and_spoils_no_answer(deep_folder):
    model, asked, reached = EmbeddedModel(str(deep_folder)), question(describe(14)), []
    model.complete([question(describe(2))])
    layers = model._engine._network.module.model.layers
    with layers[2].register_forward_pre_hook(lambda *_: reached.append(1)):
        (first,) = model.complete([pointing(describe(14))])
    answer, again, later = (model.complete([p])[0] for p in (asked, pointing(describe(14)), asked))
    assert not reached
    assert answer.text == later.text == EmbeddedModel(str(deep_folder)).complete([asked])[0].text
    assert again.attention == pytest.approx(first.attention, abs=2e-3)
    assert again.cached_tokens > 300


def test_a_span_keeps_its_tokens_among_wide_characters_and_special_tokens(tiny_folder):
    chat, prompt = read_chat_format(tiny_folder), pointing("Zoë knows 李;\n<|end|> knows Zoë;")
    tokens = chat.encode(prompt)
    found = [(tokens.shared + tokens.own)[each] for each in chat.tokens_of(prompt, prompt.spans)]
    assert [chat.tokenizer.decode(each) for each in found] == [
        "Zoë knows 李;\n",
        "<|end|> knows Zoë;\n",
    ]


def test_a_new_models_heads_are_found_once(tiny_folder, store, monkeypatch):
    cases = list(heads.calibration_cases())
    for prompt, evidence in cases:
        assert evidence and all(prompt.text[end] == "\n" for _, end in prompt.spans)
    monkeypatch.setattr(heads, "calibration_cases", lambda: cases[-4:])
    (first,) = EmbeddedModel(str(tiny_folder)).complete([pointing(describe(5))])
    monkeypatch.setattr(heads, "calibration_cases", None)
    (second,) = EmbeddedModel(str(tiny_folder)).complete([pointing(describe(5))])
    assert len(first.attention) == 5 and first.attention == pytest.approx(second.attention)


def test_a_folders_heads_go_with_its_weights_and_not_with_its_name(deep_folder, monkeypatch):
    monkeypatch.chdir(deep_folder.parent)
    assert heads.stored_heads("./deep") == HEADS
    save_model(deep_folder, num_hidden_layers=4)
    assert heads.stored_heads(str(deep_folder)) == []


def test_a_head_points_where_its_attention_rises_and_not_where_it_always_is():
    attention = np.full((1, 20, 6), 0.01)
    attention[0, :, 0] = 0.5
    attention[0, 7:9, 3] = 0.1
    assert heads.pointing(attention, [slice(n, n + 1) for n in range(6)]).argmax() == 3


def test_fitting_finds_two_heads_that_each_know_half():
    rng, cases = np.random.default_rng(0), []
    for _ in range(40):
        attention, (evidence, one, other) = rng.normal(size=(20, 50)), rng.permutation(20)[:3]
        attention[[evidence, one], 7] += 4
        attention[[evidence, other], 31] += 4
        cases.append((attention, [evidence]))
    found = heads.fit_heads([divmod(number, 10) for number in range(50)], cases)
    assert {head[:2] for head in found[:2] if head.weight > 0} == {(0, 7), (3, 1)}


def test_another_architecture_says_that_it_cannot_point(tmp_path):
    (made,) = EmbeddedModel(str(save_model(tmp_path, "gpt2"))).complete([pointing(describe(3))])
    assert made.ending == "error" and "architecture" in made.note


def test_bfloat16_stays_near_float32(tmp_path, store):
    folder = save_model(tmp_path / "model", initializer_range=0.1)
    heads.store_heads(str(folder), HEADS)
    prompts = [pointing(describe(14)), *(question(describe(14), node, 1) for node in range(10))]
    model = EmbeddedModel(str(folder))
    narrow = model.in_precision("bfloat16")
    (exact, *expected), (rounded, *made) = model.complete(prompts), narrow.complete(prompts)
    assert (model.info.precision, narrow.info.precision) == ("float32", "bfloat16")
    assert rounded.attention != exact.attention
    assert rounded.attention == pytest.approx(exact.attention, abs=0.05)
    assert sum(one.text == other.text for one, other in zip(made, expected, strict=True)) >= 9
    assert narrow._engine._network.module.model.rotary_emb.inv_freq.dtype == torch.float32


def test_weights_that_are_laid_out_once_give_the_same_product():
    dtype = torch.bfloat16 if compact_linear.has_bfloat16() else torch.float32
    linear, rows = torch.nn.Linear(32, 48, dtype=dtype), torch.randn(1, 5, 32, dtype=dtype)
    with torch.inference_mode():
        product = compact_linear.bfloat16_product(linear.weight, linear.bias)
        torch.testing.assert_close(product(rows), linear(rows))


@pytest.mark.parametrize(
    ("is_native", "stored", "asked", "chosen"),
    [
        (True, "bfloat16", "", "bfloat16"),
        (False, "bfloat16", "", "float32"),
        (True, "float16", "", "float32"),
        (True, "bfloat16", "float32", "float32"),
    ],
)
def test_the_processor_chooses_the_precision_unless_one_is_asked_for(
    tmp_path, monkeypatch, is_native, stored, asked, chosen
):
    monkeypatch.setenv("GRAPHINSIGHT_PRECISION", asked)
    if is_native and not compact_linear.has_bfloat16():  # then oneDNN's kernel cannot run
        monkeypatch.setattr(compact_linear, "bfloat16_product", plain_product)
    monkeypatch.setattr(compact_linear, "has_bfloat16", lambda: is_native)
    model = EmbeddedModel(str(save_model(tmp_path, dtype=stored)), "cpu")
    (made,) = model.complete([question(describe(3))])
    assert (model.info.precision, made.note) == (chosen, "")


def plain_product(weight, bias):
    return lambda inputs: torch.nn.functional.linear(inputs, weight, bias)


def test_a_run_resumes_in_the_precision_that_it_began_in(tiny_folder, store, monkeypatch):
    monkeypatch.setenv("GRAPHINSIGHT_PRECISION", "bfloat16")
    first, settings = (
        EmbeddedModel(str(tiny_folder)),
        generated(2, (5, 6), ("degree",), 0, ("raw",)),
    )
    monkeypatch.setattr("graphinsight_core.evaluation.scheduling.is_faithful", lambda *_: False)
    run = answer_run(create_run(store, "a", settings, first.info), first)
    with store.writing() as connection:
        connection.execute("UPDATE trials SET status = 'error', recorded = 0 WHERE id = 1")
        connection.execute("UPDATE runs SET done = 1")
    monkeypatch.setenv("GRAPHINSIGHT_PRECISION", "float32")
    resumed = answer_run(run, EmbeddedModel(str(tiny_folder)))
    assert (resumed.problem, resumed.finished) == ("", True)
    assert [entry.trial.model.precision for entry in entries(resumed)] == ["bfloat16"] * 2


def test_an_unknown_precision_is_refused(monkeypatch):
    monkeypatch.setenv("GRAPHINSIGHT_PRECISION", "int8")
    with pytest.raises(InputError, match="float32 or bfloat16"):
        EmbeddedModel()
