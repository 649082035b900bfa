"""Chat models with random weights, small enough to build in a test."""

import json

from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from graphinsight_core.models.protocol import PromptText

TEMPLATE = (
    "{% for message in messages %}<|start|>{{ message.role }}\n{{ message.content }}<|end|>\n"
    "{% endfor %}{% if add_generation_prompt %}<|start|>assistant\n{% endif %}"
)
CONTEXT = 2048
SIZES = {
    "vocab_size": 258,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 8,
    "max_position_embeddings": CONTEXT,
    "initializer_range": 0.3,  # large, so that every token of a prompt sways the reply
    "bos_token_id": 256,
    "eos_token_id": 257,
    "pad_token_id": 257,
}


def save_chat_files(folder, template=TEMPLATE):
    """A tokenizer with a token for each byte."""
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({byte: i for i, byte in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(["<|start|>", "<|end|>"])
    tokenizer.save(str(folder / "tokenizer.json"))
    settings = {"chat_template": template, "eos_token": "<|end|>", "bos_token": "<|start|>"}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    return folder


def save_model(folder, architecture="llama", dtype="bfloat16", shard="1GB", **settings):
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    torch.manual_seed(0)
    config = AutoConfig.for_model(architecture, **SIZES | settings)
    network = AutoModelForCausalLM.from_config(config)
    for name, parameter in network.named_parameters():
        if name.endswith("proj.bias"):
            torch.nn.init.normal_(parameter, std=0.3)
    network.to(getattr(torch, dtype)).save_pretrained(folder, max_shard_size=shard)
    return save_chat_files(folder)


def edit_settings(folder, file, **changes):
    (folder / file).write_text(json.dumps(json.loads((folder / file).read_text()) | changes))


def describe(edges, first=0):
    return "\n".join(f"From node {n} to node {n + 1};" for n in range(first, first + edges))


def question(description, node=1, max_tokens=6, facts=""):
    return PromptText(
        description, facts, f"Q: Degree of node {node}?", f"Node {node}: ", max_tokens
    )


def replies_by_transformers(folder, prompts):
    """Each prompt alone, read whole again for every token, with no cache."""
    import torch
    from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast

    tokenizer = PreTrainedTokenizerFast.from_pretrained(folder)
    network = AutoModelForCausalLM.from_pretrained(
        folder, dtype=torch.float32, attn_implementation="eager"
    )
    replies = []
    for prompt in prompts:
        messages = [{"role": "user", "content": prompt.text}]
        chat = tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
        asked, reply = tokenizer.encode(chat + prompt.prefill, add_special_tokens=False), []
        while len(reply) < prompt.max_tokens and tokenizer.eos_token_id not in reply:
            with torch.inference_mode():
                logits = network(torch.tensor([asked + reply]), use_cache=False).logits
            reply.append(int(logits[0, -1].argmax()))
        replies.append(tokenizer.decode(reply, skip_special_tokens=True))
    return replies
