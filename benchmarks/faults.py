"""Kills, full disks, rival processes and broken caches, done to the real commands. Linux only.

python benchmarks/faults.py [--kills N] [--seed N] [kills] [disk] [rivals] [cache] [read-only]

A fault's moment is drawn from the steps of an unbroken run on its files, as the clock alone would hardly ever hit one.
"""

import argparse
import hashlib
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import cunning
from cunning.papers.openkore.bot import INCLUDE

VICTIM = Path(__file__).with_name("fault_victim.py")
EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
BRAWL = "brawl/coordinated --against brawl/controller --judge-fights 10 --jobs 1"
PERIODS = 3
COMMANDS = {  # each with the file that it resumes from
    "train": [
        (f"train {BRAWL} --fights 256", "run.json"),
        ("train hunt/rules --method rewards --fights 6 --judge-fights 2 --jobs 1", "run.json"),
    ],
    "evolve": [
        (f"evolve {BRAWL} --generations 4 --population 4 --fights-each 2 --discover", "evolution.json"),
        ("evolve hunt/untrained --generations 4 --population 4 --judge-fights 2 --jobs 1", "evolution.json"),
    ],
    "manage": [(f"openkore manage a b c d --generations {PERIODS} --minutes 0.002 --grace 1", "manager.json")],
}
FAULTS_A_RUN = 10
LOCKING = "open run/.lock"


def files_of(folder: Path) -> dict[str, str]:
    files = (file for file in folder.rglob("*") if file.is_file())
    return {str(file.relative_to(folder)): hashlib.sha256(file.read_bytes()).hexdigest() for file in files}


class Subject:
    """A command, and what it does when nothing goes wrong."""

    def __init__(self, command: str, state: str, disk: Path) -> None:
        self.command, self.disk, self.state = command, disk, disk / "run" / state
        self.finish(self.start("record"))
        record = json.loads(Path("record.json").read_text())
        self.steps, self.unbroken = record["steps"], files_of(disk)
        self.whole_files = {*record["digests"], *self.unbroken.values()}
        self.scripts = scripts_of_bots()
        self.clear()

    def start(self, fault: str = "none", step: str = "", passes: int = 0, delay: float = 0) -> subprocess.Popen:
        """The fault comes `delay` seconds after `step` has been passed so many times."""
        plan = json.dumps([str(self.disk), fault, step, passes, delay])
        command = [sys.executable, VICTIM, plan, *self.command.split(), "--resume", "--out", self.state.parent]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)

    def finish(self, process: subprocess.Popen, allowed: dict[int, tuple[str, ...]] | None = None) -> int:
        """`allowed` has the other statuses that it may end with, and for each the words of which it must say one."""
        told, status = process.communicate(timeout=300)[1], process.returncode
        is_clear = status == 0 or any(words in told for words in (allowed or {}).get(status, ()))
        assert is_clear and "Traceback" not in told, f"{process.args[2:]} ended with {status}:\n{told}"
        return status

    def progress(self) -> int:
        """Also holds that all that a user can see is whole."""
        for name, digest in files_of(self.disk).items():
            is_whole = digest in self.whole_files or self.disk / name == self.state
            assert is_whole or ".unfinished" in name, f"{name} is half written"
        history = json.loads(self.state.read_text())["history"] if self.state.exists() else {}
        return len(history.get("outcomes") or history.get("generations") or ())

    def stage(self) -> str:
        if not self.state.exists():
            return "setting up"
        has_played = json.loads(self.state.read_text())["history"].get("after", self.progress() == PERIODS)
        return "writing the result" if has_played else "playing and saving"

    def resume_and_compare(self) -> None:
        self.finish(self.start())
        differing = {name for name, _ in files_of(self.disk).items() ^ self.unbroken.items()}
        assert not differing, f"{self.command}: unlike the unbroken run in {sorted(differing)}"
        assert "manage" not in self.command or scripts_of_bots() == self.scripts, "the bots lack the best script"
        self.clear()

    def clear(self) -> None:
        for folder in self.disk.iterdir():
            shutil.rmtree(folder)


def break_runs(subjects: list[Subject], fault: str, wanted: int, chance: random.Random) -> str:
    """Each run is broken many times in a row, ever later in its life."""
    allowed = {-signal.SIGKILL: ("",)} if fault == "kill" else {1: ("No space left on device", "File too large")}
    stages, runs = Counter(), 0
    while (missing := wanted - stages.total()) > 0:
        subject, last, progress = subjects[runs % len(subjects)], 0, 0
        for moment in sorted(chance.sample(range(len(subject.steps)), min(FAULTS_A_RUN, missing))):
            step, delay = subject.steps[moment], chance.choice([0, 0, 0.002, 0.1]) * chance.random()
            status = subject.finish(subject.start(fault, step, subject.steps[last:moment].count(step), delay), allowed)
            (subject.disk / "ballast").unlink(missing_ok=True)
            before, progress, last = progress, subject.progress(), moment
            assert progress >= before, "saved work was lost"
            if status == 0:
                break
            stages[subject.stage()] += 1
        subject.resume_and_compare()
        runs += 1
    return f"{stages.total()} in {runs} runs ({', '.join(f'{count} {stage}' for stage, count in stages.items())})"


def race(subject: Subject, chance: random.Random) -> str:
    """Two processes are each held at a step, and then let go together."""
    setting_up, saving = subject.steps[: subject.steps.index(LOCKING)], f"os.rename run/.{subject.state.name}.DRAFT"
    refusals = {2: ("this already exists", "another process is", "another manager has")}
    starts = [(step, step) for step in (chance.choice(setting_up), "os.rename .run.DRAFT")] + [(LOCKING, saving)]
    resumes = [(LOCKING, LOCKING), (saving, LOCKING)]
    for number, steps in enumerate([*starts, *resumes]):
        if number >= len(starts):
            subject.finish(subject.start("kill", saving, 2), {-signal.SIGKILL: ("",)})
        rivals = []
        for step in steps:
            rivals.append(subject.start("stop", step))
            os.waitid(os.P_PID, rivals[-1].pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        for rival in rivals:
            rival.send_signal(signal.SIGCONT)
        assert 0 in [subject.finish(rival, refusals) for rival in rivals], "neither went on"
        subject.resume_and_compare()
    return f"{len(starts)} pairs starting, {len(resumes)} resuming"


def play_bot(folder: Path) -> None:
    """The plugin's side of the exchange. Its EXP follows from the script alone, so that runs can be compared."""
    ends_at = None
    while True:
        time.sleep(0.02)
        if (folder / "next.txt").exists():
            heading, _, script = (folder / "next.txt").replace(folder / "script.txt").read_text().partition("\n")
            period, seconds = heading.split()[-3::2]
            state, ends_at = "running", time.monotonic() + float(seconds)
        elif ends_at and time.monotonic() > ends_at:
            state, ends_at = "done", None
        else:
            continue
        exp = random.Random(script).randrange(1000)
        report = f"format 2 period {period} state {state} seconds 1 exp {exp} deaths 0\n\n{script}"
        (folder / "status.new").write_text(report)
        (folder / "status.new").replace(folder / "status.txt")


def start_bots(home: Path) -> None:
    for name in "abcd":
        (home / name / "cunning").mkdir(parents=True)
        (home / name / "config.txt").write_text(f"followTarget Knight\n{INCLUDE}\n")
        threading.Thread(target=play_bot, args=[home / name / "cunning"], daemon=True).start()


def scripts_of_bots() -> list[str]:
    while any(Path().glob("?/cunning/next.txt")):
        time.sleep(0.02)
    return [file.read_text().partition("\n")[2] for file in sorted(Path().glob("?/cunning/script.txt"))]


@contextmanager
def small_disk(folder: Path, megabytes: int):
    """Gives whether it could be mounted. If not, it is a plain folder."""
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder]
    is_mounted = subprocess.run(mount, capture_output=True).returncode == 0
    try:
        yield is_mounted
    finally:
        if is_mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)


def outputs(arguments: list, processes: int = 1, **environment) -> list[str]:
    command, environment = [sys.executable, "-m", "cunning", *arguments], os.environ | environment
    started = [subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) for _ in range(processes)]
    told = [process.communicate(timeout=600)[0] for process in started]
    assert not any(statuses := [process.returncode for process in started]), f"{arguments[0]} ended with {statuses}"
    return told


def break_cache(home: Path, chance: random.Random) -> str:
    evaluate, cache = ["eval", EXAMPLES / "dimmer.fll", EXAMPLES / "daylight.csv"], home / "cache"
    right = outputs(evaluate)

    def require_working(processes: int) -> None:
        assert outputs(evaluate, processes, CUNNING_CACHE=str(cache)) == right * processes
        saved = {file: file.stat().st_mtime_ns for file in cache.rglob("*.kernel")}
        assert outputs(evaluate, CUNNING_CACHE=str(cache)) == right
        assert saved and all(file.stat().st_mtime_ns == saved[file] for file in saved), "the cache does not work"

    def garbled(content: bytes) -> bytes:
        at = content.index(b"\x7fELF") + 64  # where the machine code begins
        return content[:at] + chance.randbytes(512) + content[at + 512 :]

    require_working(2)
    damages = [lambda whole: whole[: len(whole) // 2], lambda _: b"", garbled]
    for damage in damages:
        for file in cache.rglob("*.kernel"):
            file.write_bytes(damage(file.read_bytes()))
        require_working(1)
    return f"two processes on a cold one, and {len(damages)} kinds of damage"


def install_read_only(home: Path) -> str:
    """The user's home, and so the cache, cannot be written either."""
    install, train = home / "install", f"train {BRAWL} --fights 32 --out".split()
    with small_disk(install, 32) as is_mounted:
        shutil.copytree(Path(cunning.__file__).parent, install / "cunning")
        subprocess.run(["mount", "-o", "remount,ro", install] if is_mounted else ["chmod", "-R", "a-w", install])
        if os.access(install, os.W_OK):
            return "not tried, as this user can write anywhere"
        places = ("PYTHONPATH", "HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "CUNNING_CACHE")
        outputs([*train, "from-read-only"], **dict.fromkeys(places, str(install)))
    outputs([*train, "as-usual"])
    assert files_of(home / "from-read-only") == files_of(home / "as-usual")
    return "train gives the usual files"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["kills", "disk", "rivals", "cache", "read-only"])
    parser.add_argument("--kills", type=int, default=50, help="of each command; its disk fills a fifth as often")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    options = parser.parse_args()
    chance, parts = random.Random(options.seed), set(options.parts)
    with tempfile.TemporaryDirectory() as scratch, small_disk((home := Path(scratch)) / "disk", 4) as is_mounted:
        os.chdir(home)
        start_bots(home)
        for name in options.commands if parts & {"kills", "disk", "rivals"} else ():
            subjects = [Subject(command, state, home / "disk") for command, state in COMMANDS[name]]
            if "kills" in parts:
                print(f"{name}, killed:", break_runs(subjects, "kill", options.kills, chance))
            if "disk" in parts:
                fault, how = ("fill", "a full tmpfs") if is_mounted else ("limit", "a limit on files' size")
                print(f"{name}, {how}:", break_runs(subjects, fault, options.kills // 5, chance))
            if "rivals" in parts:
                print(f"{name}, two at once:", race(subjects[0], chance))
        if "cache" in parts:
            print("The kernels' cache:", break_cache(home, chance))
        if "read-only" in parts:
            print("A read-only install:", install_read_only(home))


if __name__ == "__main__":
    os.environ["CUNNING_WAIT"] = "1"  # measure compiled kernels only
    main()
