"""The `cunning` command, with a fault at one of its steps on files. `faults.py` starts it.

python benchmarks/fault_victim.py PLAN ARGUMENT...
"""

import atexit
import hashlib
import json
import os
import re
import resource
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path

from cunning.cli.app import main
from cunning.lab.run import driver

disk, fault, fatal_step, passes, delay = json.loads(sys.argv.pop(1))
steps, digests = [], []


def fill() -> None:
    with suppress(OSError), Path(disk, "ballast").open("wb", buffering=0) as ballast:
        while ballast.write(bytes(1 << 20)):
            pass


FAULTS = {
    "kill": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "stop": lambda: os.kill(os.getpid(), signal.SIGSTOP),
    "fill": fill,
    "limit": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
}


def before_step(event: str, arguments: tuple) -> None:
    if not (event in ("os.mkdir", "os.rename", "os.chmod") or (event == "open" and arguments[2] & os.O_ACCMODE)):
        return
    path = Path(str(arguments[0]))
    if path.name == "ballast" or not (path.is_relative_to(disk) or path.name.startswith(".next.txt")):
        return
    steps.append(step := re.sub(r"\w+\.unfinished", "DRAFT", f"{event} {str(path).removeprefix(disk + '/')}"))
    if fault == "record" and event == "os.rename" and path.is_file():
        digests.append(hashlib.sha256(path.read_bytes()).hexdigest())
    if step == fatal_step and steps.count(step) == passes + 1:
        if delay:
            timer = threading.Timer(delay, FAULTS[fault])
            timer.daemon = True  # or it would wait to strike a run that has ended
            timer.start()
        else:
            FAULTS[fault]()


if fault == "record":
    atexit.register(lambda: Path("record.json").write_text(json.dumps({"steps": steps, "digests": digests})))
driver.SAVE_EVERY = 0.0  # so that a short run saves as often as a long one
sys.addaudithook(before_step)
main()
