"""The probabilities of a reply's options, and its attention, against transformers' own."""

from dataclasses import replace

import pytest
import torch
from transformers import AutoModelForCausalLM

from graphinsight_core import InputError, make_question
from graphinsight_core.evaluation.attention import attention_of
from graphinsight_core.evaluation.trials import run_trial
from graphinsight_core.graphs.generators import Recipe, generate
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import METHODS
from graphinsight_core.models.embedded import EmbeddedModel
from graphinsight_core.models.embedded.chat import read_chat_format
from graphinsight_core.models.protocol import Watch
from tests.embedded.tiny_models import describe, question, save_model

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


def test_attention_is_the_mean_over_layers_heads_and_the_reply(model, tiny_folder):
    chat, reply = read_chat_format(tiny_folder), "a reply that is too long for one pass"
    tokens, written = chat.encode(PROMPT), chat.reply_tokens(reply)
    layers = plain_pass(tiny_folder, tokens.shared + tokens.own + written[:-1]).attentions
    expected = torch.stack(layers)[:, 0, :, len(tokens) - 1 :, : len(tokens)].mean((0, 1, 2))
    before = model.complete([PROMPT])[0].text
    lines = model.attention(PROMPT, reply, Watch())
    assert lines == pytest.approx(chat.by_line(PROMPT, expected.tolist()), abs=1e-5)
    assert model.complete([PROMPT])[0].text == before


def test_a_tokens_share_goes_to_its_own_line(tiny_folder):
    chat = read_chat_format(tiny_folder)
    tokens = chat.encode(PROMPT)
    marked = [float("Q" in chat.tokenizer.decode([token])) for token in tokens.shared + tokens.own]
    lines = chat.by_line(PROMPT, marked)
    told = PROMPT.text.split("\n")
    assert lines[: len(told)] == [line.count("Q") for line in told] and any(lines)


def test_each_sentence_of_a_trial_gets_a_share(model):
    graph = generate(Recipe(nodes=6, degree=2, parallel_edges=1))
    asked = make_question(graph, "degree", ["1"])
    found = attention_of(
        model, run_trial(model, graph, asked, METHODS["graphinsight"], MethodSettings()), Watch()
    )
    assert found.sentences.min() > 0 and 0 < found.on_evidence < 1 and found.facts > 0
    assert found.sentences.sum() + found.facts == pytest.approx(1)


def test_another_architecture_says_that_it_cannot_show_attention(tmp_path):
    with pytest.raises(InputError, match="architecture"):
        EmbeddedModel(str(save_model(tmp_path, "gpt2"))).attention(PROMPT, "3", Watch())
