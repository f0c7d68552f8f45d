import re
import shutil

from folders import EXAMPLES, PROJECT


def test_the_tutorial_prints_what_it_says_in_cmd(monkeypatch, write, typed):
    page = (PROJECT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    monkeypatch.chdir(shutil.copytree(EXAMPLES / "squirrels", "my game"))
    for name, text in re.findall(r"Save this as `(\S+)`:\n\n```\w*\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        write(name, text.replace("\n", "\r\n"))
    results = [typed(line) for line in re.findall(r"^    ((?:cunning|python) .*)", page, re.MULTILINE)]
    printed = "".join(result.stdout for result in results)
    assert not any("warning" in result.stderr for result in results)
    shown = re.findall(r"^```text\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert len(shown) >= 3
    assert [block for block in shown if block.removesuffix("...\n") not in printed] == [], printed
