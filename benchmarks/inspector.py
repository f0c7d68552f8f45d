"""The inspector in a real browser: frames a second, a seek, and an edit made outside.

python benchmarks/inspector.py [PYTHON]

It needs the extra `dev`, and chromium. With a PYTHON that has SMAX and the inspector, it measures 10m_vs_11m as well.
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
SMAX = Path(__file__).parents[1] / "examples" / "smax"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]

WATCH = """seconds => new Promise((done) => {
  let drawn = 0, offered = 0;
  const count = () => { drawn += 1; };
  const tick = () => { offered += 1; requestAnimationFrame(tick); };
  document.addEventListener("drawn", count);
  tick();
  setTimeout(() => done([drawn, offered].map((total) => total / seconds)), 1000 * seconds);
})"""

# Until the browser has painted that frame, on the canvas and in the text.
SEEK = """frame => new Promise((done, fail) => {
  const timeline = document.querySelector(".timeline input"), began = performance.now();
  const before = timeline.getAttribute("aria-valuetext");
  document.addEventListener("drawn", function wait({ detail }) {
    if (detail !== frame) return;
    document.removeEventListener("drawn", wait);
    const isPainted = () => timeline.getAttribute("aria-valuetext") !== before;
    const look = () => (isPainted() ? done(performance.now() - began) : setTimeout(look));
    setTimeout(look);
  });
  setTimeout(() => fail(`frame ${frame} never came`), 5000);
  timeline.value = frame;
  timeline.dispatchEvent(new Event("input"));
})"""


def long_fight() -> int:
    teams, world = find_contest([TEAM, TEAM])
    matchup = world.matchup(*teams)
    return next(index + 1 for index in count() if matchup.play(seeding_of(0, "match", index)).seconds >= 180)


def measure(page: Page, brain: Path, rule: str) -> None:
    """`rule` is one to add to the brain, with {} for a number."""
    whole = page.locator(".time", has_text="/")
    whole.wait_for(timeout=300_000)
    page.wait_for_timeout(3000)  # a user's game is timed in the background
    page.evaluate(SEEK, 0)
    page.get_by_role("button", name="Play", exact=True).click()
    drawn, offered = page.evaluate(WATCH, 10)
    print(f"  frames a second: {drawn:.0f} of the browser's {offered:.0f}; in 10 s it came to {whole.inner_text()}")
    page.get_by_role("button", name="Pause").click()
    last, chance, frames = int(page.get_by_label("Timeline").get_attribute("max") or 0), random.Random(0), [1]
    page.evaluate(SEEK, 1)
    while len(frames) <= 100:
        frames += {chance.randrange(last)} - {frames[-1]}
    seeks = [page.evaluate(SEEK, frame) for frame in frames[1:]]
    print(f"  a seek: median {median(seeks):.0f} ms, worst of {len(seeks)} {max(seeks):.0f} ms")
    page.evaluate(SEEK, 2 if frames[-1] != 2 else 3)  # the fallen decide no more
    text, waits = brain.read_text(), []
    for number in range(7):
        whole.wait_for()
        began, added = time.perf_counter(), rule.format(number)
        brain.write_text(f"{text}\n{added} WITH 0.01\n")
        page.wait_for_function("rule => document.body.textContent.includes(rule)", arg=added.partition(" THEN")[0])
        waits.append(1000 * (time.perf_counter() - began))
    print(f"  from a save to its rule on the page: median {median(waits):.0f} ms, worst {max(waits):.0f} ms")


def inspect(python: str, arguments: list[str], brain: Path, rule: str) -> None:
    command = [python, "-m", "cunning", "inspect", *arguments, "--port", "0", "--no-browser", "--json"]
    with sync_playwright() as playwright, subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            printed = b""
            while not printed.rstrip().endswith(b"}"):
                printed += server.stdout.readline() or sys.exit("the inspector did not start")
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            page.goto(json.loads(printed)["url"])
            measure(page, brain, rule)
        finally:
            server.terminate()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([*CUNNING, "new", TEAM, folder], check=True, capture_output=True)
        print("A three-minute arena fight")
        arguments = [folder, TEAM, "--fight", str(long_fight())]
        inspect(sys.executable, arguments, Path(folder, "druid.brain"), "IF Health[self] > {} THEN Attack[enemy]")
        if sys.argv[1:]:
            print("SMAX's 10m_vs_11m")
            brain = Path(shutil.copy(SMAX / "unit.brain", folder))
            arguments = [str(brain), "--world", str(SMAX / "watch.py"), "--option", "map=10m_vs_11m"]
            inspect(sys.argv[1], arguments, brain, "IF health[self] < -1.{}5 THEN attack[enemy]")


if __name__ == "__main__":
    os.environ["CUNNING_WAIT"] = "1"  # measure compiled kernels only
    main()
