"""The work of the SConscript. The config is read by the gdextest binary alone, never here."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from SCons.Errors import UserError
from SCons.Node import FS, SConscriptNodes
from SCons.Script import ARGLIST, ARGUMENTS, DEFAULT_TARGETS, Flatten
from SCons.Util import CLVar

Settings = dict[str, Any]

# Exports that concern the fixture and the run. They are handed back to the binary.
RUN_EXPORTS = (
    "fixture_dir",
    "project_name",
    "entry_symbol",
    "host_mode",
    "manifest_name",
    "scan_timeout_ms",
    "native_extensions",
    "extension_library",
    "extension_manifest",
    "fixture_assets",
    "minimum_required_godot_version",
)
BUILD_EXPORTS = ("enabled", "suites", "entry", "adapter", "bootstrap", "out_dir", "out_name", "generate_fixture")
EXPORTS_WITHOUT_EFFECT = ("plugin_class", "library_key")
STRIPPING = ("-s", "-Wl,-s", "-Wl,-S", "-Wl,-x", "-Wl,--strip-all", "-Wl,--strip-debug")
MSVC_OPTIMISING = ("/O1", "/O2", "/Ox", "/GL")
FLAGS = "$SHCXXFLAGS $SHCFLAGS $SHCCFLAGS $CPPFLAGS $_CPPDEFFLAGS $SHLINKFLAGS"


def is_on(value: Any) -> bool:
    return str(value).lower() in ("1", "true", "yes", "on")


def binary_command(root: str, action: str) -> list[str]:
    return [os.environ.get("GDEXTEST", "gdextest"), "--project-root", root, "scons", action]


def read_variables(root: str) -> dict[str, str]:
    """`gdextest test` sets the variables; a bare `scons tests=true` has to ask for them."""
    given = {name: value for name, value in os.environ.items() if name.lower().startswith("gdextest_")}
    if not any(name.lower() == "gdextest_build_dir" for name in given):
        try:
            given = {**json.loads(subprocess.check_output(binary_command(root, "variables"))), **given}
        except (OSError, subprocess.CalledProcessError) as error:
            raise UserError(f"gdextest: `scons tests=true` needs the gdextest binary on PATH: {error}") from error
    # Windows gives every name in capitals.
    return {name[len("gdextest_") :].upper(): value for name, value in given.items()}


def source_paths(root: str, sources: Any) -> list[str]:
    nodes = [source for source in Flatten([sources or []]) if source]
    return [os.path.join(root, node.lstrip("#")) if isinstance(node, str) else node.srcnode().abspath for node in nodes]


def add_test_flags(env: Any, variables: dict[str, str]) -> None:
    """Debug information, and whatever else the binary asks for. godot-cpp strips a library by default."""
    compile_flags, link_flags = (variables.get(name, "").split() for name in ("COMPILE_FLAGS", "LINK_FLAGS"))
    if is_msvc(env):
        if "-O0" in compile_flags:
            remove_flags(env, "CCFLAGS", MSVC_OPTIMISING)
            env.Append(CCFLAGS=["/Od"])
        remove_flags(env, "CCFLAGS", ("/Zi", "/FS"))
        env.Append(CCFLAGS=["/Z7"], LINKFLAGS=["/DEBUG:FULL"])
        return
    for name in ("LINKFLAGS", "SHLINKFLAGS"):
        remove_flags(env, name, STRIPPING)
    env.Append(SHCCFLAGS=compile_flags, SHLINKFLAGS=link_flags)
    if any(flag.startswith("-fsanitize=") for flag in link_flags):
        # Clang expects the program to bring a sanitizer's runtime. GCC does not know this question.
        asked = subprocess.run([*env.subst("$CXX").split(), "-print-runtime-dir"], capture_output=True, text=True)
        if asked.returncode == 0:
            env.Append(SHLINKFLAGS=["-shared-libsan", env.Literal(f"-Wl,-rpath,{asked.stdout.strip()}")])


def remove_flags(env: Any, name: str, unwanted: tuple[str, ...]) -> None:
    env[name] = [flag for flag in flags_of(env, name) if str(flag) not in unwanted]


def flags_of(env: Any, name: str) -> Any:
    """A variable may hold its flags as one string."""
    return Flatten([CLVar(env.get(name, []))])


def is_msvc(env: Any) -> bool:
    return os.path.splitext(os.path.basename(env.subst("$CXX")))[0] in ("cl", "clang-cl")


def write_compile_commands(env: Any, root: str, objects: list[Any], path: str) -> None:
    """Before the build, since an editor needs them most when it fails."""

    def describe(node: Any) -> Settings:
        source = node.sources[0]
        command = "$SHCCCOM" if source.suffix == ".c" else "$SHCXXCOM"
        words = env.subst_list(command, target=[node], source=[source])[0]
        return {"directory": root, "file": source.abspath, "arguments": [str(word) for word in words]}

    top, here = env.Dir("#"), env.fs.getcwd()
    # SCons gives paths from the folder of the script that it is reading.
    env.fs.chdir(top, change_os_dir=False)
    try:
        text = json.dumps([describe(node) for node in objects], indent=1)
    finally:
        env.fs.chdir(here, change_os_dir=False)
    file = Path(path)
    if not file.is_file() or file.read_text(encoding="utf-8") != text:
        file.write_text(text, encoding="utf-8")


def is_godot_cpps(folder: str, root: str) -> bool:
    """Its generated headers may not be there yet, and it may be checked out under any name."""
    above = [Path(folder).parent, Path(folder).parent.parent]
    is_named = "godot-cpp" in os.path.relpath(folder, root).replace("_", "-")
    has_headers = os.path.basename(folder) in ("include", "gdextension") and Path(root) not in above
    return is_named or (has_headers and any((top / "binding_generator.py").is_file() for top in above))


def configure(env: Any, root: str, sdk: str) -> None:
    for name in ("CPPPATH", "LIBPATH"):
        # A relative path would otherwise count from this SConscript's folder.
        env[name] = [
            os.path.join(root, path) if isinstance(path, str) and not path.startswith(("#", "$")) else path
            for path in Flatten([env.get(name, [])])
        ]
    folders = [env.Dir(path).abspath for path in env["CPPPATH"]]
    godot_cpp = [folder for folder in folders if is_godot_cpps(folder, root)]
    for name in ("CCFLAGS", "CXXFLAGS"):
        replaced = ("-std=", "/std:", "-fno-exceptions")
        env[name] = [flag for flag in flags_of(env, name) if not str(flag).startswith(replaced)]
    env["CPPDEFINES"] = [define for define in env.get("CPPDEFINES", []) if "_HAS_EXCEPTIONS" not in str(define)]
    env.Append(CPPDEFINES=["GDEXTEST_ENABLED", "GDEXTEST_BUILDING"], CPPPATH=[os.path.join(sdk, "include")])

    if is_msvc(env):
        env.Append(CXXFLAGS=["/W4", "/std:c++20", "/EHsc", "/utf-8", "/external:W0"])
        env.Append(CXXFLAGS=[f"/external:I{folder}" for folder in godot_cpp])
    else:
        env.Append(CCFLAGS=["-fPIC", "-Wall", "-Wextra"], CXXFLAGS=["-fexceptions", "-std=c++20"])
        env.Append(CXXFLAGS=[flag for folder in godot_cpp for flag in ("-isystem", env.Literal(folder))])
        if sys.platform == "linux":
            env.AppendUnique(LIBS=["dl"])


def consumer_target(env: Any, build_dir: str, paths: list[str]) -> Any:
    """Stands for the project's default targets, and for those of the consumer's files that it builds.

    The SConstruct may declare them after it has called us. A scanner runs once all of it is read.
    """
    target = env.File(os.path.join(build_dir, "obj", "consumer"))

    def leads_to_target(node: Any) -> bool:
        return node is target or target.is_under(node) or any(map(leads_to_target, node.sources))

    def scan(*_: Any) -> list[Any]:
        built = [node for node in map(env.Entry, paths) if node.has_builder()]
        return [node for node in (*DEFAULT_TARGETS, *built) if not leads_to_target(node)]

    scanner = env.Scanner(scan, node_class=None)
    return env.Command(target, [], env.Action(write_nothing, None), target_scanner=scanner)


def write_nothing(target: Any, **_: Any) -> None:
    with open(target[0].abspath, "w", encoding="utf-8"):
        pass


def sources_of(targets: list[Any]) -> list[str]:
    """Every file that the targets are made from and that nothing builds, with the build's own scripts."""
    seen, todo = set(targets), list(targets)
    while todo:
        children = set(todo.pop().all_children(scan=False)) - seen
        seen |= children
        todo += children
    files = [node for node in seen | SConscriptNodes if isinstance(node, FS.File) and not node.has_builder()]
    return sorted(node.srcnode().abspath for node in files)


def build(callers_env: Any, exports: Settings, sdk: str) -> Any:
    # The SConstruct may have taken `tests` out of ARGUMENTS, to keep it from godot-cpp.
    argument = ARGUMENTS.get("tests", dict(ARGLIST).get("tests"))
    if not is_on(exports.get("enabled", callers_env.get("tests", argument))):
        return None
    unknown = set(exports) - {*RUN_EXPORTS, *BUILD_EXPORTS, *EXPORTS_WITHOUT_EFFECT}
    if unknown:
        raise UserError(f"gdextest: unknown exports: {', '.join(sorted(unknown))}")
    env = callers_env.Clone()
    root = env.Dir("#").abspath
    variables = read_variables(root)
    build_dir = variables["BUILD_DIR"]
    configure(env, root, sdk)
    add_test_flags(env, variables)

    suites = source_paths(root, exports.get("suites") or variables["SOURCES"].split(os.pathsep))
    if not suites:
        raise UserError(f"gdextest: {variables['SOURCES_ERROR']}")
    bootstrap = source_paths(root, exports.get("bootstrap") or variables["BOOTSTRAP"])
    sources = [
        *suites,
        *filter(os.path.isfile, bootstrap),
        *source_paths(root, exports.get("entry")),
        *source_paths(root, exports.get("adapter") or os.path.join(sdk, "src", "adapter.cpp")),
        os.path.join(sdk, "src", "gdextest.cpp"),
    ]
    objects = []
    for source in dict.fromkeys(map(os.path.normpath, sources)):
        inside = os.path.relpath(source, root).replace(os.pardir + os.sep, "up" + os.sep)
        target = os.path.join(build_dir, "obj", inside + env.subst("$SHOBJSUFFIX"))
        objects += env.SharedObject(env.File(target), env.File(source))

    write_compile_commands(env, root, objects, os.path.join(build_dir, "compile_commands.json"))

    folder = os.path.join(root, str(exports.get("out_dir") or variables["OUT_DIR"]).lstrip("#"))
    if variables.get("INSTRUMENTED"):
        folder = os.path.join(build_dir, "bin")
    name = f"{exports.get('out_name') or variables['OUT_NAME']}{env.get('suffix', variables['SUFFIX'])}"
    path = os.path.join(folder, name + env.subst("$SHLIBSUFFIX"))
    library = env.SharedLibrary(env.File(path), objects, SHLIBPREFIX="")
    exported = source_paths(root, [exports.get("extension_library"), exports.get("extension_manifest")])
    consumer = [*exported, *filter(None, variables.get("CONSUMER", "").split(os.pathsep))]
    targets = [*library, *(consumer_target(env, build_dir, consumer) if consumer else [])]
    handed_back = {key: exports[key] for key in RUN_EXPORTS if exports.get(key)}
    report = {"library": path, "exports": handed_back, "builds_consumer": True, "flags": env.subst(FLAGS)}

    def write_report(**_: Any) -> None:
        with open(os.path.join(build_dir, "scons.json"), "w", encoding="utf-8") as file:
            json.dump({**report, "sources": sources_of(targets)}, file, default=str)

    # After the build, since only then has SCons scanned for headers.
    reported = env.AlwaysBuild(env.Alias("gdextest-report", targets, env.Action(write_report, None)))
    env.Alias("gdextest", reported)
    env.Default(reported)
    if is_on(exports.get("generate_fixture", True)):
        fixture = env.Alias("gdextest-fixture", reported, lambda **_: subprocess.call(binary_command(root, "fixture")))
        env.Default(env.AlwaysBuild(fixture))
    return library
