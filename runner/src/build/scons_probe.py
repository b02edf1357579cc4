"""Read by SCons after a project's SConstruct. It lists the shared libraries that the build makes."""

import atexit
import json
import os
from typing import Any

import SCons.Script


def libraries(targets: list[Any]) -> list[str]:
    found: set[str] = set()
    seen: set[Any] = set()
    while targets:
        node = targets.pop()
        if node in seen:
            continue
        seen.add(node)
        entries = getattr(node, "entries", {})
        targets += [entry for name, entry in entries.items() if name not in (".", "..")]
        targets += [*(node.sources or []), *(node.depends or [])]
        path = getattr(node, "abspath", "")
        folder, name = os.path.split(path)
        is_library = name.endswith((".so", ".dll", ".dylib")) or (
            folder.endswith(".framework") and not name.endswith(".plist")
        )
        if is_library and node.has_builder():
            found.add(path)
    return sorted(found)


def write_list(note: str, environment: Any) -> None:
    def node_of(target: Any) -> Any:
        if not isinstance(target, str):
            return target
        return SCons.Node.Alias.default_ans.lookup(target) or environment.Entry(target)

    targets = [node_of(target) for target in SCons.Script.BUILD_TARGETS] or [environment.Dir("#")]
    with open(note, "w", encoding="utf-8") as file:
        json.dump(libraries(targets), file)


atexit.register(write_list, os.environ["GDEXTEST_LIBRARIES"], SCons.Script.Environment(tools=[]))
