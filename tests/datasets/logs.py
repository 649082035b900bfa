"""A pipeline's log, and stand-ins that read its prompts."""

import json
import random
import re
import zlib

FACTS = 20


def rows(count=40, lacking=0):
    """Row n has its evidence at place n % 20. The last `lacking` rows have none."""
    for number in range(count):
        rng = random.Random(number)
        owners = rng.sample(range(100, 999), FACTS + 1)
        facts = [f"Ship {number}x{n} -> owned by -> Owner {owners[n]}" for n in range(FACTS + 1)]
        at = FACTS if number >= count - lacking else number % FACTS
        system = "Answer from these facts.  \r\n\r\n" + "\n".join(facts[:FACTS]) + "\n\nBe brief. "
        question = f"Who owns Ship {number}x{at}?"
        messages = [{"role": "system", "content": system}, {"role": "user", "content": question}]
        row = {"id": f"q{number}", "messages": messages, "answer": f"Owner {owners[at]}"}
        yield row | {"reply": reads_the_ends(messages), "model": "ends", "team": "ab"[number % 2]}


def write(file, lines):
    file.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return file


def _answer(messages, seen):
    facts = re.findall(r"(Ship \w+) -> owned by -> (Owner \d+)", messages[0]["content"])
    asked = messages[-1]["content"].removeprefix("Who owns ").removesuffix("?")
    wrong = next((owner for ship, owner in facts if ship != asked), "Owner 1")
    return dict(seen(facts)).get(asked, wrong)


def reads_the_ends(messages):
    return _answer(messages, lambda facts: facts[:3] + facts[-3:])


def reads_all(messages):
    return _answer(messages, lambda facts: facts)


def reads_nothing(messages):
    return _answer(messages, lambda facts: [])


def flat(messages):
    """It is right on three prompts in five, wherever the fact stands."""
    is_right = zlib.crc32(json.dumps(messages).encode()) % 5 < 3
    return _answer(messages, lambda facts: facts if is_right else [])
