import pytest

from cunning.base import shell


@pytest.mark.parametrize(
    ("argument", "typed"),
    [
        (r"runs\train-1", r"runs\train-1"),
        ("cats&dogs", '"cats&dogs"'),
        ("my runs\\", '"my runs\\\\"'),
        ('"my game.exe" -s', '"""my game.exe"" -s"'),
        ("", '""'),
    ],
)
def test_quoting_for_windows(monkeypatch, argument, typed):
    monkeypatch.setattr(shell, "_ON_WINDOWS", True)
    assert shell.quoted(argument) == typed


@pytest.mark.parametrize(
    ("on_windows", "command", "words"),
    [
        (True, r"'C:\My Games\a.exe' --path=\\host\b #1", [r"C:\My Games\a.exe", r"--path=\\host\b", "#1"]),
        (True, r'''a.exe --path="C:\O'Neil\" ""''', ["a.exe", "--path=C:\\O'Neil\\", ""]),
        (False, r"my\ game #1", ["my game", "#1"]),
    ],
)
def test_splitting_a_command(monkeypatch, on_windows, command, words):
    monkeypatch.setattr(shell, "_ON_WINDOWS", on_windows)
    assert shell.split_words(command) == words
