"""Read by SCons after a project's SConstruct. It lists the shared libraries that the build makes.

Under `--coverage` it has copies of them built in their place, with counters and in another folder.
"""

import atexit
import hashlib
import json
import os
from typing import Any

import SCons.Script
import SCons.Util

COUNTING = ["--coverage", "-fprofile-update=atomic", "-O0", "-fno-lto", "-U_FORTIFY_SOURCE"]


def libraries(targets: list[Any]) -> list[Any]:
    found: list[Any] = []
    seen: set[Any] = set()
    while targets:
        node = targets.pop()
        if node in seen:
            continue
        seen.add(node)
        entries = getattr(node, "entries", {})
        targets += [entry for name, entry in entries.items() if name not in (".", "..")]
        targets += [*(node.sources or []), *(node.depends or [])]
        folder, name = os.path.split(getattr(node, "abspath", ""))
        is_library = name.endswith((".so", ".dll", ".dylib")) or (
            folder.endswith(".framework") and not name.endswith(".plist")
        )
        if is_library and node.has_builder():
            found.append(node)
    return sorted(found, key=lambda node: node.abspath)


def wanted(environment: Any) -> list[Any]:
    def node_of(target: Any) -> Any:
        if not isinstance(target, str):
            return target
        return SCons.Node.Alias.default_ans.lookup(target) or environment.Entry(target)

    return [node_of(target) for target in SCons.Script.BUILD_TARGETS] or [environment.Dir("#")]


def write_list(note: str, environment: Any) -> None:
    with open(note, "w", encoding="utf-8") as file:
        json.dump([node.abspath for node in libraries(wanted(environment))], file)


def is_object(node: Any) -> bool:
    return bool(node.has_builder()) and node.name.endswith((".o", ".os", ".obj"))


def copy_of(node: Any, folder: str, sources: list[Any], variable: str, flags: list[str]) -> Any:
    """What the node's own builder and settings make of these sources, with further flags."""
    settings = node.get_build_env()
    # Files of two folders may have the same name.
    own_folder = hashlib.sha256(node.dir.abspath.encode()).hexdigest()[:16]
    target = settings.File(os.path.join(folder, own_folder, node.name))
    if not target.has_builder():
        flags = SCons.Util.CLVar(settings.get(variable, [])) + flags
        node.builder(settings.Override({variable: flags}), [target], sources)
        # Relative include paths count from there.
        target.cwd = node.cwd
        target.add_dependency(list(node.depends))
        target.add_prerequisite(list(node.prerequisites or []))
    return target


def build_with_counters(folder: str, environment: Any) -> None:
    """Static libraries, such as godot-cpp, are linked as they are."""
    copies = []
    for library in libraries(wanted(environment)):
        if any(map(is_object, library.sources)):
            objects = [
                copy_of(node, folder, node.sources, "CPPFLAGS", COUNTING) if is_object(node) else node
                for node in library.sources
            ]
            copies.append(copy_of(library, folder, objects, "SHLINKFLAGS", ["--coverage"]))
    SCons.Script.COMMAND_LINE_TARGETS.clear()
    SCons.Script.BUILD_TARGETS[:] = environment.Alias("gdextest-counted", copies)


plain = SCons.Script.Environment(tools=[])
if "GDEXTEST_COUNTED" in os.environ:
    build_with_counters(os.environ["GDEXTEST_COUNTED"], plain)
atexit.register(write_list, os.environ["GDEXTEST_LIBRARIES"], plain)
