import os
import signal

import pytest
from support import LLVM, ROOT, run


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch, shared_cache):
    """Each test runs in an empty folder, and never touches the user's cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(shared_cache))
    monkeypatch.delenv("NO_COLOR", raising=False)
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache for this test alone."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/cusym"


@pytest.fixture(scope="session")
def interrupt(tmp_path_factory):
    """Gives the options of `run` that send a signal after a given write or rename in a folder."""
    library = tmp_path_factory.mktemp("interrupt") / "interrupt.so"
    source = ROOT / "test/integration/interrupt.cpp"
    run(f"clang++-{LLVM}", "-shared", "-fPIC", "-Wall", "-Werror", source, "-o", library, status=0)

    def options(number, call, count, folder):
        settings = {
            "LD_PRELOAD": str(library),
            "INTERRUPT_FOLDER": str(folder.resolve()),
            "INTERRUPT_CALL": call,
            "INTERRUPT_COUNT": str(count),
            "INTERRUPT_SIGNAL": str(int(number)),
        }
        return {"env": os.environ | settings, "status": -number}

    return options


@pytest.fixture(scope="session", autouse=True)
def interruptible():
    """A shell's background jobs ignore SIGINT, and the programs they start would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
