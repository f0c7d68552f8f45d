"""The inspector in a real browser: frames a second, a seek, and an edit made outside.

python benchmarks/inspector.py        needs the extra `dev`, and chromium
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from cunning.lab.match.executor import seeding_of
from cunning.worlds.catalog import find_contest

TEAM, CUNNING = "arena/expert", [sys.executable, "-m", "cunning"]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]

WATCH = """seconds => new Promise((done) => {
  let drawn = 0, offered = 0, first, last;
  const count = (event) => { drawn += 1; first ??= event.detail; last = event.detail; };
  const tick = () => { offered += 1; requestAnimationFrame(tick); };
  document.addEventListener("drawn", count);
  tick();
  setTimeout(() => done([drawn, offered, last - first].map((total) => total / seconds)), 1000 * seconds);
})"""

# Until the browser has painted that frame, on the canvas and in the text.
SEEK = """frame => new Promise((done, fail) => {
  const timeline = document.querySelector(".timeline input"), began = performance.now();
  const time = `${Math.floor(frame / 600)}:${((frame % 600) / 10).toFixed(1).padStart(4, "0")}`;
  document.addEventListener("drawn", ({ detail }) => {
    if (detail === frame && timeline.getAttribute("aria-valuetext") === time) {
      setTimeout(() => done(performance.now() - began));
    }
  });
  setTimeout(() => fail(`frame ${frame} never came`), 5000);
  timeline.value = frame;
  timeline.dispatchEvent(new Event("input"));
})"""


def long_fight() -> int:
    teams, world = find_contest([TEAM, TEAM])
    matchup = world.matchup(*teams)
    return next(index + 1 for index in count() if matchup.play(seeding_of(0, "match", index)).seconds >= 180)


def measure(page: Page, brain: Path) -> None:
    page.locator(".time", has_text="/").wait_for()
    drawn, offered, steps = page.evaluate(WATCH, 10)
    print(f"frames a second: {drawn:.0f} of the browser's {offered:.0f}, at {steps / 10:.2f} times real time")
    page.get_by_role("button", name="Pause").click()
    page.wait_for_timeout(500)
    seeks = [page.evaluate(SEEK, frame) for frame in random.Random(0).sample(range(1800), 100)]
    print(f"a seek: median {median(seeks):.0f} ms, worst of {len(seeks)} {max(seeks):.0f} ms")
    page.evaluate(SEEK, 50)  # a fallen druid decides no more
    text, waits = brain.read_text(), []
    for number in range(7):
        page.locator(".time", has_text="/").wait_for()
        began = time.perf_counter()
        brain.write_text(f"{text}\nIF Health[self] > {number} THEN Attack[enemy] WITH 0.01\n")
        page.wait_for_function("rule => document.body.textContent.includes(rule)", arg=f"Health[self] > {number}")
        waits.append(1000 * (time.perf_counter() - began))
    print(f"from a save to its rule on the page: median {median(waits):.0f} ms, worst {max(waits):.0f} ms")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        subprocess.run([*CUNNING, "new", TEAM, folder], check=True, capture_output=True)
        options = ["--fight", str(long_fight()), "--port", "0", "--no-browser", "--json"]
        with subprocess.Popen([*CUNNING, "inspect", folder, TEAM, *options], stdout=subprocess.PIPE) as server:
            try:
                printed = b""
                while not printed.rstrip().endswith(b"}"):
                    printed += server.stdout.readline() or sys.exit("the inspector did not start")
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
                page = browser.new_page(viewport={"width": 1440, "height": 900})
                page.goto(json.loads(printed)["url"])
                measure(page, Path(folder, "druid.brain"))
            finally:
                server.terminate()


if __name__ == "__main__":
    os.environ["CUNNING_WAIT"] = "1"  # measure compiled kernels only
    main()
