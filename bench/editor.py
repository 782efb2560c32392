"""Times the checks inside cusym-clangd, by clangd's own trace."""

import json
import os
import subprocess
from collections import Counter
from pathlib import Path

from measure import BUILD

EDITS = 20


def session(file: Path) -> bytes:
    """The messages of an editor that opens a file and then types at its end."""
    text, uri = file.read_text(errors="replace"), file.resolve().as_uri()
    opened = {"uri": uri, "version": 0, "languageId": "cuda-cpp", "text": text}
    messages: list[dict[str, object]] = [
        {"id": 0, "method": "initialize", "params": {"capabilities": {}}},
        {"method": "textDocument/didOpen", "params": {"textDocument": opened}},
    ]
    for version in range(1, EDITS + 1):
        change = {
            "textDocument": {"uri": uri, "version": version},
            "contentChanges": [{"text": text + ";" * version}],
        }
        messages.append({"method": "textDocument/didChange", "params": change})
    messages += [{"id": 1, "method": "shutdown"}, {"method": "exit"}]
    bodies = [json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages]
    return b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)


def spans(file: Path, checks: str, work: Path) -> Counter[str]:
    """The microseconds of each step, in the mean of one parse."""
    config = work / "clangd/config.yaml"
    config.parent.mkdir(exist_ok=True)
    config.write_text(
        f"CompileFlags: {{CompilationDatabase: {json.dumps(str(work))}}}\n"
        "Index: {StandardLibrary: false}\n"
        "Diagnostics: {ClangTidy: {Remove: '*', FastCheckFilter: Loose}}\n---\n"
        f"Diagnostics: {{ClangTidy: {{Add: [{checks}]}}}}\n"
    )
    subprocess.run(
        [BUILD / "bin/cusym-clangd", "--sync", "--background-index=0", "--log=error"],
        input=session(file),
        env={**os.environ, "XDG_CONFIG_HOME": str(work), "CLANGD_TRACE": f"{work}/trace.json"},
        capture_output=True,
        check=True,
    )
    times: dict[str, list[float]] = {}
    for event in json.loads((work / "trace.json").read_text())["traceEvents"]:
        if "dur" in event:
            times.setdefault(event["name"], []).append(event["dur"])
    return Counter({name: round(sum(each) / len(each)) for name, each in times.items()})


def shares_in_clangd(files: list[str], work: Path) -> tuple[float, float]:
    """What the checks add to opening a file, and to the parse after an edit."""
    ours = sum((spans(Path(file), "cuda-symbol-*", work) for file in files), Counter[str]())
    none = sum((spans(Path(file), "", work) for file in files), Counter[str]())

    # Runs differ in speed by more than the checks cost, so each is measured against itself.
    def tidy_share(run: Counter[str]) -> float:
        return (run["ClangTidyInit"] + run["ClangTidyMatch"]) / run["BuildAST"]

    added = (1 - tidy_share(none)) / (1 - tidy_share(ours)) - 1
    # The callback indexes the headers, which is no part of the parse.
    headers = none["BuildPreamble"] - none["Running PreambleCallback"]
    return added * none["BuildAST"] / (headers + none["BuildAST"]), added
