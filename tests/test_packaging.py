import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from folders import PROJECT

from cunning.base.kernel.records import Record


def test_the_wheel_trains_a_team_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", "dist", PROJECT]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = Path("dist").glob("*.whl")
    zipfile.ZipFile(wheel).extractall("site")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "CUNNING_CACHE": str(tmp_path / "cache")}

    def python(*arguments, **more):
        done = subprocess.run([sys.executable, *arguments], env=environment | more, capture_output=True)
        assert not done.returncode, done.stderr.decode()
        return done.stdout

    assert python("-c", "import cunning; print(cunning.__file__)").startswith(bytes(tmp_path))
    train = [
        "train",
        "brawl/coordinated",
        "--against",
        "brawl/controller",
        "--fights",
        "4",
        "--judge-fights",
        "2",
        "--json",
    ]
    assert Path(json.loads(python("-m", "cunning", *train, NUMBA_DISABLE_JIT="1"))["out"], "report.html").is_file()
    assert {"field.js", "base.css"} <= {path.name for path in Path("site/cunning/inspector").glob("*/*")}
    assert b"All is well" in python("-m", "cunning", "check", "arena/coordinated")
    python("-c", "from cunning.mind.packing import unpack; unpack.compile()")
    assert list(Path("cache").rglob("*.kernel")) and not list(Path("site").rglob("*.kernel"))


def test_a_field_that_numpy_would_hide_is_refused():
    with pytest.raises(TypeError, match="size"):
        type("Bad", (Record,), {"__annotations__": {"size": int}})


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX limit on the size of files")
def test_a_kernel_runs_though_its_cache_cannot_be_written(write):
    script = """
import resource
from cunning.base.kernel.jit import jit
resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))
@jit
def twice(x):
    return 2 * x
print(twice(21))
"""
    environment = os.environ | {"CUNNING_CACHE": "cache"}
    done = subprocess.run([sys.executable, write("kernel.py", script)], env=environment, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("42\n", "")
