"""The smallest published model of the default's family, and the default's retrieval heads."""

import random
from dataclasses import replace

import numpy as np
import pytest

from graphinsight_core.datasets.probes import Probe
from graphinsight_core.methods.layout import lay_out
from graphinsight_core.methods.prompts import build_prompt
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import METHODS
from graphinsight_core.models.embedded import DEFAULT_MODEL, EmbeddedModel, heads
from graphinsight_core.models.embedded.folder import find_folder
from graphinsight_core.models.protocol import PromptText
from tests.embedded.tiny_models import replies_by_transformers
from tests.needs import missing

pytestmark = pytest.mark.model

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
DESCRIPTION = (
    "This is an undirected graph with the following edges:\n"
    "From node 0 to node 1 with weight 4;\nFrom node 3 to node 9 with weight 2;"
)


def weight_question(source, target):
    asked = f"weight of the edge between node {source} and node {target}"
    return PromptText(
        DESCRIPTION, "", f"Q: What is the {asked}?", f"The {asked} is ", 8, ("\n", ". ")
    )


@pytest.fixture(scope="module")
def smol():
    model = EmbeddedModel(NAME)
    (completion,) = model.complete([PromptText("", "", "Hi", max_tokens=1)])
    if "could not be downloaded" in completion.note or "HF_HUB_OFFLINE" in completion.note:
        missing(completion.note)
    return model


def test_it_reads_weights_from_a_description(smol):
    completions = smol.complete([weight_question(0, 1), weight_question(3, 9)])
    assert [(each.text, each.ending) for each in completions] == [("4.", "done"), ("2.", "done")]


def test_together_alone_and_by_transformers_it_says_the_same(smol):
    prompts = [
        weight_question(1, 9),
        PromptText(DESCRIPTION, "", "Describe this graph.", max_tokens=5),
    ]
    expected = replies_by_transformers(find_folder(NAME), prompts)
    assert [each.text for each in smol.complete(prompts)] == expected
    assert [smol.complete([prompt])[0].text for prompt in prompts] == expected


def test_it_counts_tokens_as_transformers_does(smol):
    from transformers import AutoTokenizer

    prompt = PromptText(DESCRIPTION, "Zoë knows 李.", "Who is Zoë?")
    tokenizer = AutoTokenizer.from_pretrained(find_folder(NAME))
    messages = [{"role": "user", "content": prompt.text}]
    tokens = tokenizer.apply_chat_template(messages, add_generation_prompt=True)["input_ids"]
    size = EmbeddedModel(NAME).measure(prompt)
    assert (size.tokens, size.context, size.estimated) == (len(tokens), 8192, False)


def test_the_shipped_heads_find_the_fact_and_random_ones_fall_toward_chance():
    samples = list(Probe((100,), 15, 1, seed=114).samples())
    layout = lay_out(samples[0].graph, METHODS["reread"], MethodSettings())
    queries = (replace(each.question.query, points=True) for each in samples)
    prompts = [build_prompt(layout, query).as_text() for query in queries]
    model, shipped = EmbeddedModel(), heads.stored_heads(DEFAULT_MODEL)

    def found(chosen):
        """How often the fact is one of the two top sentences. Chance is 0.02."""
        model._heads = chosen
        made = model.complete(prompts)
        if "could not be downloaded" in made[0].note or "HF_HUB_OFFLINE" in made[0].note:
            missing(made[0].note)
        tops = (np.argsort(each.attention)[-2:] for each in made)
        pairs = zip(samples, tops, strict=True)
        return np.mean([sample.question.evidence[0] in top for sample, top in pairs])

    rng, layers = random.Random(0), 1 + max(head.layer for head in shipped)
    drawn = [
        [heads.Head(rng.randrange(layers), rng.randrange(15), head.weight) for head in shipped]
        for _ in range(3)
    ]
    ours, by_chance = found(shipped), np.mean([*map(found, drawn)])
    print(f"found {ours:.2f} with the shipped heads, and {by_chance:.2f} with random ones")
    assert ours >= 0.8 and by_chance <= 0.25
