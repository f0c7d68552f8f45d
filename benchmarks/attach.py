"""What `cunning.attach` costs a game of 200 agents, and how its page keeps up.

python benchmarks/attach.py [cost] [memory] [page]        needs the extra `dev`, and chromium

Two games play at once, each in a process of its own, and one of them is attached. They do nothing but decide, on scenes
that were made beforehand. A game's cost is the processor time of its whole process, so it includes the thread that
sends and the garbage collector. Both decide on the same core, since a shared machine's cores differ in speed from
moment to moment. It needs Linux.
"""

import json
import math
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean, median
from typing import Any

AGENTS, ROUNDS, ROUND_SECONDS, TARGET = 200, 15, 1.0, 1.25
SAME_SCENE = 5  # turns, after which each agent sees other objects
WOLF = Path(__file__).parents[1] / "examples" / "wolf.brain"
BRAINS = {"wolf": "the wolf, with 3 prey", "expert": "arena/expert, in its own scenes"}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]

SEEK = """share => new Promise((done) => {
  const timeline = document.querySelector(".timeline input"), before = timeline.getAttribute("aria-valuetext");
  const began = performance.now(), low = Number(timeline.min), high = Number(timeline.max);
  const look = () => timeline.getAttribute("aria-valuetext") === before
    ? requestAnimationFrame(look) : done(performance.now() - began);
  timeline.value = Math.round(low + share * (high - low));
  timeline.dispatchEvent(new Event("input"));
  look();
})"""

WATCH = """seconds => new Promise((done) => {
  const frames = new Set(), count = (event) => frames.add(event.detail);
  document.addEventListener("drawn", count);
  setTimeout(() => done(frames.size / seconds), 1000 * seconds);
})"""


def wolves() -> list[tuple[Any, list[Any]]]:
    import cunning

    brain, chance = cunning.load(WOLF), random.Random(0)

    def thing(identity: object) -> dict[str, Any]:
        return {"id": identity, "x": chance.uniform(0, 99), "y": chance.uniform(0, 99), "health": chance.uniform(1, 99)}

    flock = [thing(f"sheep {number}") | {"kind": "sheep", "distance": chance.uniform(1, 30)} for number in range(300)]
    pack = [thing(number) | {"stamina": 50} for number in range(AGENTS)]
    return [(brain.agent(), [{"self": wolf, "prey": chance.sample(flock, 3)} for _ in range(2)]) for wolf in pack]


def experts() -> list[tuple[Any, list[Any]]]:
    import cunning
    from cunning.worlds.catalog import find_contest
    from cunning.worlds.contract import Seeding

    teams, world = find_contest(["arena/expert", "arena/expert"])
    fight, brains = world.matchup(*teams).fight(), [agent.brain for agent in cunning.load_team("arena/expert")]
    fight.reset(Seeding(0, False))
    pairs = []
    for number in range(AGENTS):
        member, scenes = number % len(brains), []
        for _ in range(2):
            scenes.append(fight.observe(member))
            if fight.step({}) or not fight.in_play(member):
                fight.reset(Seeding(number, False))
        pairs.append((brains[member].agent(), scenes))
    return pairs


def play(brain: str, is_attached: bool) -> None:
    """A game. Each line of its input asks for some seconds of play, at so many turns a second or else flat out."""
    import cunning
    from cunning.agent.attaching.attach import open_link
    from cunning.agent.attaching.messages import Settings

    pairs, turn = experts() if brain == "expert" else wolves(), 0
    cunning.wait_for_kernels()
    link = open_link(Settings("benchmark", 0, False, 256)) if is_attached else None
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # of this thread only
    print(json.dumps(link and [link.address, link.inspector.pid]), flush=True)
    for line in sys.stdin:
        seconds, rate = json.loads(line)
        first, longest, began, spent = turn, 0.0, time.monotonic(), time.process_time()
        while (now := time.monotonic()) < began + seconds:
            turn += 1
            clock = turn / (rate or 60)
            which = turn // (1 if brain == "restless" else SAME_SCENE) % 2
            for agent, scenes in pairs:
                agent.decide(scenes[which], clock)
            longest = max(longest, time.monotonic() - now)
            if rate:
                time.sleep(max(began + (turn - first) / rate - time.monotonic(), 0))
        report = {"each": (time.process_time() - spent) / ((turn - first) * AGENTS), "count": (turn - first) * AGENTS}
        print(json.dumps(report | {"longest": longest, "lost": link.collector.lost if link else 0}), flush=True)


class Game:
    def __init__(self, brain: str, is_attached: bool) -> None:
        command = [sys.executable, __file__, "play", brain, "attached" * is_attached]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)
        self.address, self.inspector = self.report() or ("", None)

    def start(self, seconds: float, rate: float) -> None:
        print(json.dumps([seconds, rate]), file=self.process.stdin)

    def report(self) -> Any:
        return json.loads(self.process.stdout.readline())

    def play(self, seconds: float, rate: float) -> Any:
        self.start(seconds, rate)
        return self.report()

    def __enter__(self) -> "Game":
        self.play(6 if self.inspector else 0.1, 1)  # while the inspector starts
        return self

    def __exit__(self, *_: object) -> None:
        if self.inspector:
            os.kill(self.inspector, signal.SIGTERM)
        self.process.kill()
        self.process.communicate()


@contextmanager
def page_of(game: Game) -> Iterator[Any]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(game.address)
        page.wait_for_selector(".timeline input", timeout=120_000)
        yield page
        browser.close()


def compare(plain: Game, attached: Game, rate: float, what: str) -> float:
    for game in (plain, attached) * (ROUNDS + 1):
        game.start(ROUND_SECONDS, rate)
    rounds = [[game.report()["each"] for game in (plain, attached)] for _ in range(ROUNDS + 1)][1:]
    ratios = sorted(after / before for before, after in rounds)
    before, after = (1e6 * mean(times) for times in zip(*rounds, strict=True))
    pace = f"{rate} turns a second" if rate else "flat out"
    spread = f"{ratios[0]:.2f} to {ratios[-1]:.2f} in {ROUNDS} rounds"
    print(f"  {what}, {pace}: {before:.1f} µs, attached {after:.1f} µs: {after / before:.2f} times ({spread})")
    return after / before


def cost() -> bool:
    ratios = []
    for brain, title in BRAINS.items():
        print(title)
        with Game(brain, False) as plain, Game(brain, True) as attached:
            ratios += [compare(plain, attached, rate, "no page") for rate in (0, 60, 10)]
            with page_of(attached):
                compare(plain, attached, 60, "a page open")
    print("the wolf at its worst, when every scene has other prey than the one before")
    with Game("restless", False) as plain, Game("restless", True) as attached:
        compare(plain, attached, 60, "no page")
    print(f"apart from that, with no page open, the worst is {max(ratios):.2f} times; the target is {TARGET}")
    return max(ratios) <= TARGET


def megabytes_of(process: int) -> float:
    return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def bytes_a_decision(brain: str) -> float:
    """As the inspector counts them against its limit."""
    from cunning.agent.attaching.collector import Collector
    from cunning.inspector.attached.past import Block

    pairs, collector = experts() if brain == "expert" else wolves(), Collector()
    collector.sample_every = AGENTS
    for _ in range(2):  # the first turn samples every scene
        for agent, scenes in pairs:
            collector.decided(agent, agent.decide(scenes[0]))
        batch = collector.take()
    return Block.of(0, 0.0, bytes(batch.records), batch.lengths, {}).size / AGENTS


def memory() -> bool:
    from cunning.agent.attaching.attach import MEGABYTES
    from cunning.agent.attaching.collector import MAX_UNSENT_BYTES

    is_bounded = True
    for brain, title in BRAINS.items():
        print(title)
        with Game(brain, True) as game:
            processes, count = (game.process.pid, game.inspector), 0
            before = [megabytes_of(process) for process in processes]
            each = bytes_a_decision(brain) / 2**20
            minutes = [min(MEGABYTES / each / AGENTS / rate / 60, 10) for rate in (10, 60)]
            print(f"  {each * 2**20:.0f} bytes each: {minutes[0]:.1f} min at 10 turns a second, {minutes[1]:.1f} at 60")
            while count * each < 2 * MEGABYTES:
                count += (report := game.play(2, 0))["count"]
            print(f"  flat out, {report['lost']:,} of {count:,} decisions were dropped")
            is_bounded &= not report["lost"]
            own, inspectors = (megabytes_of(process) - old for process, old in zip(processes, before, strict=True))
            print(f"  after {count:,} decisions the game grew by {own:.0f} MB, the inspector by {inspectors:.0f} MB")
            os.kill(game.inspector, signal.SIGSTOP)
            report = game.play(4, 0)
            stopped = megabytes_of(game.process.pid) - before[0]
            os.kill(game.inspector, signal.SIGCONT)
            turn = f"{1e3 * report['longest']:.0f} ms in the longest turn"
            print(f"  with the inspector stopped: by {stopped:.0f} MB, {report['lost']:,} decisions dropped, {turn}")
            is_bounded &= inspectors < 1.5 * MEGABYTES and stopped < 2 * MAX_UNSENT_BYTES / 2**20
    return is_bounded


def page() -> bool:
    for rate in (10, 60):
        with Game("wolf", True) as game:
            game.start(math.inf, rate)
            time.sleep(15)
            with page_of(game) as tab:
                frames = tab.evaluate(WATCH, 10)
                tab.get_by_role("button", name="Pause").click()
                tab.wait_for_timeout(500)
                seeks = [tab.evaluate(SEEK, (0.37 * number) % 1) for number in range(1, 31)]
                seek = f"a seek: median {median(seeks):.0f} ms, worst of {len(seeks)} {max(seeks):.0f} ms"
                print(f"200 wolves, {rate} turns a second: {frames:.1f} new pictures a second; {seek}")
    return True


if __name__ == "__main__":
    if sys.argv[1:2] == ["play"]:
        play(sys.argv[2], bool(sys.argv[3]))
    else:
        parts = {"cost": cost, "memory": memory, "page": page}
        misses = [name for name in sys.argv[1:] or parts if not parts[name]()]
        sys.exit(f"missed: {', '.join(misses)}" if misses else 0)
