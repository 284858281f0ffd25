"""The coding screen must accept and refuse exactly what the server does, in the same words."""

import random
import re
import shutil
from importlib.resources import files

import pytest
from playwright.sync_api import sync_playwright

from core.facs import ScoreError, browser_rules, parse_score

CHECK_ALL = """async ([source, texts, rules]) => {
    const { checkScore } = await import(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
    return texts.map((text) => checkScore(text, rules));
}"""
ODDITIES = ["", " ", "100", "1.00E+02", "1,20E+26", "12.0", "6.12", "1+" * 600, "$&", "{name}", "12\n", "\ufeff12"]
STRAY_KEYS = "+,;. \t\n-_0AUELé\u00df\u00a0\uff11\u0661\U0001f600"


def typed_texts(codebook, count):
    rng = random.Random(0)
    numbers = [0, 3, *(code.number for code in codebook)]

    def token(term):
        start = rng.choice([""] * 12 + ["AU", "au ", "AU0", *"LLRRUUTBMAQ"])
        return f"{start}{term}{rng.choice([''] * 12 + ['BL', 'r', *'ABCdEEF'])}"

    for _ in range(count):
        terms = rng.choices(numbers, k=rng.randint(1, 2))
        if rng.random() < 0.5:
            terms = terms[1:] + [term.number for term in rng.choice(codebook.conflicts)]
        if rng.random() < 0.1:
            terms.append(terms[0])
        text = rng.choice(["+", "+", " ", ", ", " + "]).join(map(token, rng.sample(terms, len(terms))))
        if rng.random() < 0.2:
            at = rng.randint(0, len(text))
            text = text[:at] + rng.choice(STRAY_KEYS) + text[at:]
        yield text


def in_python(text, codebook):
    try:
        score = parse_score(text, codebook)
    except ScoreError as error:
        return {"ok": False, "reason": str(error)}
    actions = [{"token": str(a), "number": a.number, "name": codebook[a.number].name} for a in score.actions]
    return {"ok": True, "score": str(score), "actions": actions}


def test_the_browser_agrees_with_python(codebook):
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("needs Chromium")
    rules = browser_rules(codebook)
    texts = [*ODDITIES, *typed_texts(codebook, 6000)]
    source = (files("annotator") / "web" / "coding" / "notation.js").read_text(encoding="utf-8")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        results = browser.new_page().evaluate(CHECK_ALL, [source, texts, rules])

    for text, result in zip(texts, results, strict=True):
        assert result == in_python(text, codebook), text
    assert sum(result["ok"] for result in results) > 1000
    for kind, template in rules["reasons"].items():
        wording = max(re.split(r"\{\w+\}", template), key=len)
        assert any(wording in result.get("reason", "") for result in results), f"no text was refused as {kind}"
