"""How long a coder waits: `python -m benchmarks.coding_screen`.

A real server and Chromium code a small practice study at a brisk pace, with the SVMs retraining after each round.
Both times start at the Enter key's own timestamp, and are taken in the page.
"""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from annotator.practice import create_practice_study
from tests.web.launch import Server, chromium

# The screen marks a pick as shown in the animation frame that paints it, so the task after that follows the paint.
_STOPWATCH = """
window.times = { picture: [], saved: [] };
addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    const screen = event.composedPath()[0].closest(".screen"), { pick } = screen.dataset;
    const time = (name, element, attribute, reached) => new MutationObserver((_, observer) => {
        if (!reached()) return;
        observer.disconnect();
        setTimeout(() => times[name].push(performance.now() - event.timeStamp));
    }).observe(element, { attributeFilter: [attribute] });
    const saved = screen.querySelector("#saved");
    time("picture", screen, "data-pick", () => screen.dataset.pick && screen.dataset.pick !== pick);
    time("saved", saved, "data-state", () => saved.dataset.state === "saved");
}, { capture: true });
"""
_SCORES = ("0", "6+12C", "1+2+5B", "4+7", "9+17")


def measure(folder: Path, labels: int, pause_ms: int) -> dict[str, list[float]]:
    with create_practice_study(folder / "Practice", people=8, frames=max(30, labels // 4)) as study:
        study.prepare_rounds()
        with Server(folder / "home") as server, sync_playwright() as playwright:
            page = playwright.chromium.launch(**chromium()).new_page()
            page.add_init_script(_STOPWATCH)
            page.goto(server.link)
            page.goto(f"{server.url}/code?study={server.key(study.path)}")
            for number in range(labels):
                page.wait_for_selector(".screen[data-pick]")
                page.wait_for_timeout(pause_ms)
                page.keyboard.type(_SCORES[number % len(_SCORES)] + "\n")
            page.wait_for_function("(count) => Object.values(times).every((all) => all.length === count)", arg=labels)
            print(f"Labels typed: {labels}. Stored: {study.status().labels}.")
            return page.evaluate("times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labels", type=int, default=100)
    parser.add_argument("--pause", type=int, default=500, help="milliseconds spent looking at each face")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        times = measure(Path(folder), arguments.labels, arguments.pause)
    for name, title in {"picture": "Enter to next picture", "saved": "Enter to acknowledgement"}.items():
        median, p95, worst = np.percentile(times[name], [50, 95, 100])
        print(f"{title}: median {median:.0f} ms, p95 {p95:.0f} ms, worst {worst:.0f} ms.")
    print(f"Cores: {os.cpu_count()}. Load average: {os.getloadavg()[0]:.1f}.")


if __name__ == "__main__":
    main()
