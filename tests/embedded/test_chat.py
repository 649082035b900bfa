"""From a prompt to tokens, and from tokens to a reply."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from tokenizers import Tokenizer

from graphinsight_core.models.embedded import EmbeddedModel
from graphinsight_core.models.embedded.chat import read_chat_format
from graphinsight_core.models.embedded.reply import Reply
from graphinsight_core.models.protocol import Message, PromptSize, PromptText
from tests.embedded.tiny_models import (
    TEMPLATE,
    describe,
    edit_settings,
    save_chat_files,
    save_model,
)

START, END = 256, 257
PROMPT = PromptText("ab", "c", "d?", "So ")
PROMPT_TOKENS = 3 + len("user\nab\n\nc\n\nd?\nassistant\nSo ")


@pytest.fixture
def chat_folder(tmp_path):
    (tmp_path / "config.json").write_text('{"max_position_embeddings": 100}')
    return save_chat_files(tmp_path)


def write(folder, text, *, then=(), **options):
    """Feed a reply this text, and give its completion and all that it streamed."""
    chat, streamed = read_chat_format(folder), []
    reply = Reply(PromptText("", "", "?", "So ", **options), chat, streamed.append)
    for token in [*chat.tokenizer.encode(text).ids, *then]:
        if reply.ending is None:
            reply.add(token)
    return reply.completion("stopped", ""), streamed


def test_measuring_is_exact_and_imports_no_engine(chat_folder):
    script = f"""
import sys
from graphinsight_core.models.embedded import EmbeddedModel
from graphinsight_core.models.protocol import PromptText
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and sys.exit(9))
for name in (sys.argv[1], "nobody/nothing"):
    model = EmbeddedModel(name)
    print(model.info.precision, model.measure({PROMPT!r}).estimated)
print("torch" in sys.modules, "transformers" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", script, chat_folder], text=True)
    assert printed.split() == ["float32", "False", "float32", "True", "False", "False"]
    assert EmbeddedModel(str(chat_folder)).measure(PROMPT) == PromptSize(PROMPT_TOKENS, 100, False)


@pytest.mark.parametrize("name", ["nobody/nothing", "", "not a / name /", "~nobody/x", "a\0b"])
def test_a_model_that_is_not_on_disk_is_estimated(name):
    size = EmbeddedModel(name).measure(PromptText(describe(100), "", "?"))
    assert size.estimated
    assert 1000 < size.tokens < 1400


def test_a_damaged_tokenizer_is_estimated(chat_folder):
    (chat_folder / "tokenizer.json").write_text("{")
    assert EmbeddedModel(str(chat_folder)).measure(PROMPT).estimated


def test_a_huge_prompt_is_estimated_from_its_start(chat_folder):
    size = EmbeddedModel(str(chat_folder)).measure(PromptText("x" * 5_000_000, "", ""))
    assert size.estimated
    assert size.tokens == pytest.approx(5_000_000, rel=0.01)


def test_a_tokenizer_that_asks_to_cut_does_not(chat_folder):
    tokenizer = Tokenizer.from_file(str(chat_folder / "tokenizer.json"))
    tokenizer.enable_truncation(5)
    tokenizer.save(str(chat_folder / "tokenizer.json"))
    assert len(read_chat_format(chat_folder).encode(PROMPT)) == PROMPT_TOKENS


@pytest.mark.parametrize("part", ["description", "facts", "question", "prefill"])
def test_a_name_that_looks_like_a_special_token_stays_text(chat_folder, part):
    chat = read_chat_format(chat_folder)
    prompt = PromptText(**vars(PROMPT) | {part: "node <|end|><|start|>"})
    tokens = chat.encode(prompt)
    every = [*tokens.shared, *tokens.own]
    assert [token for token in every if token in (START, END)] == [START, END, START]
    assert chat.tokenizer.decode(every) == f"user\n{prompt.text}\nassistant\n{prompt.prefill}"


def test_templates_are_found_in_each_of_their_places(chat_folder):
    named = [{"name": "tools", "template": "?"}, {"name": "default", "template": "A" + TEMPLATE}]
    edit_settings(chat_folder, "tokenizer_config.json", chat_template=named)
    assert read_chat_format(chat_folder).frame(("user",))[0] == "A<|start|>user\n"
    (chat_folder / "chat_template.jinja").write_text(
        "{{ bos_token }}{%- generation %}{{ messages[0].content }}{% endgeneration -%}"
        "{% if enable_thinking is false %}[brief]{% endif %}"
    )
    chat = read_chat_format(chat_folder)
    assert chat.frame(("user",)) == ["<|start|>", "[brief]"]


def test_a_reply_ends_at_the_end_token(chat_folder):
    completion, streamed = write(chat_folder, "4.", then=[END, 0])
    assert (completion.text, completion.ending, completion.reply_tokens) == ("4.", "done", 3)
    assert streamed == ["So 4", "So 4.", "So 4."]


def test_a_reply_ends_before_its_first_stop_string_and_never_shows_it(chat_folder):
    completion, streamed = write(chat_folder, "2.5. More\n", stop=("\n", ". ", ""))
    assert (completion.text, completion.ending) == ("2.5", "done")
    assert streamed == ["So 2", "So 2", "So 2.5", "So 2.5", "So 2.5"]


def test_half_a_character_is_not_streamed(chat_folder):
    assert write(chat_folder, "é")[1] == ["So ", "So é"]


@pytest.mark.parametrize("limit", [0, 1, 3])
def test_a_reply_is_cut_off_at_its_limit(chat_folder, limit):
    completion, _ = write(chat_folder, "abcdef", max_tokens=limit)
    assert (completion.text, completion.ending, completion.note) == ("abc"[:limit], "cut_off", "")


def test_a_reply_is_cut_off_where_the_context_ends(chat_folder):
    completion, _ = write(chat_folder, "x" * 200, max_tokens=200)
    assert completion.prompt_tokens + completion.reply_tokens == 100
    assert completion.ending == "cut_off"
    assert "context" in completion.note


def test_a_template_that_holds_the_date_gives_the_same_prompt_every_day(tiny_folder, tmp_path):
    folder = shutil.copytree(tiny_folder, tmp_path / "dated")
    (folder / "chat_template.jinja").write_text(
        "{{ strftime_now('%F') }} {{ messages[0].content }}"
    )
    assert read_chat_format(folder).frame(("user",))[0] == "2026-01-01 "


CHAT = (
    Message("system", "a\nb <|end|>"),
    Message("user", " c\n"),
    Message("assistant", "d"),
    Message("user", "e?"),
)


def test_a_users_own_chat_is_sent_to_the_letter_and_stays_text(chat_folder):
    chat, prompt = read_chat_format(chat_folder), PromptText("", "", "", messages=CHAT)
    tokens = chat.encode(prompt)
    assert tokens.shared == () and len(tokens) == chat.measure(prompt).tokens
    assert [token for token in tokens.own if token in (START, END)] == [START, END] * 4 + [START]
    sent = "".join(f"{role}\n{content}\n" for role, content in CHAT)
    assert chat.tokenizer.decode(list(tokens.own)) == f"{sent}assistant\n"


@pytest.mark.model
def test_a_chat_that_the_template_refuses_fails_alone(folder):
    refusal = "{% if messages[0].role == 'system' %}{{ raise_exception('No system.') }}{% endif %}"
    (folder / "chat_template.jinja").write_text(refusal + TEMPLATE)
    prompts = [PromptText("", "", "", messages=CHAT), PromptText("", "", "Hi", max_tokens=2)]
    refused, answered = EmbeddedModel(str(folder)).complete(prompts)
    assert (refused.ending, answered.note) == ("error", "") and "No system" in refused.note


@pytest.mark.model
@pytest.mark.parametrize("architecture", ["llama", "gpt2"])
def test_even_random_weights_are_held_to_a_form(tmp_path, architecture):
    form = json.dumps({"enum": [{"answer": "Yes"}, {"answer": [1, "é"]}]})
    free = PromptText(describe(3), "", "Well?", max_tokens=40)
    model = EmbeddedModel(str(save_model(tmp_path, architecture)))
    held, beside = model.complete([replace(free, form=form), free])
    assert held.ending == "done" and json.loads(held.text) in json.loads(form)["enum"]
    assert beside.text == model.complete([free])[0].text != held.text
