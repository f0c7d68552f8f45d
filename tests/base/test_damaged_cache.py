import pytest

from cunning.base.kernel.jit import jit


def doubled(number):
    return 2 * number


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("cunning.base.kernel.jit.cache_folder", lambda *_: tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("files", "damage"),
    [
        ("*.nbi", lambda whole: b""),
        ("*.nbc", lambda whole: whole[: len(whole) // 2]),
        ("*.nbc", lambda whole: whole.replace(b"\x7fELF", b"junk")),
    ],
)
def test_a_damaged_kernel_is_compiled_and_saved_again(cache, files, damage):
    jit(doubled)(1)
    (file,) = cache.rglob(files)
    file.write_bytes(damage(file.read_bytes()))
    for loaded in (0, 1):
        kernel = jit(doubled)
        assert (kernel(4), kernel.stats.cache_hits.total()) == (8, loaded)


def test_a_file_that_holds_another_signatures_code_is_not_run(cache):
    jit(doubled)(1)
    jit(doubled)(1.5)
    whole, fractional = sorted(cache.rglob("*.nbc"))
    fractional.write_bytes(whole.read_bytes())
    assert jit(doubled)(1.25) == 2.5
