"""Times whole processes with hyperfine, and prints Markdown tables. Run it through scripts/bench."""

import argparse
import hashlib
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

import workloads
from workloads import GDEXTEST, GODOT, WORK, run, write

KINDS = [("node", 1, "1 node test"), ("node", 1000, "1,000 node tests"), ("frames", 20, "20 tests of 60 frames")]


class Bench:
    def __init__(self, runs: int, gut: Path | None) -> None:
        self.runs, self.gut = runs, gut
        self.bare = [GODOT, "--headless", "--path", str(workloads.floor()), "--quit-after", "1"]
        self.floor = 0.0

    def mean(self, *command: str | Path, runs: int = 0, prepare: str = "true", fails: bool = False) -> float:
        report = WORK / "hyperfine.json"
        options = ["-N", "--warmup=1", f"--runs={runs or self.runs}", f"--export-json={report}", f"--prepare={prepare}"]
        run(WORK, "hyperfine", *options, *["--ignore-failure"] * fails, shlex.join(map(str, command)))
        return float(json.loads(report.read_text())["results"][0]["mean"])

    def tool(self, folder: Path, *arguments: str | Path, runs: int = 0, fails: bool = False) -> float:
        return self.mean(GDEXTEST, "--project-root", folder, *arguments, runs=runs, fails=fails)

    def measure_floor(self) -> None:
        self.floor = self.mean(*self.bare)
        self.row("Floor", self.floor)

    def row(self, work: str, seconds: float, note: str = "") -> None:
        print(f"| {work} | {seconds:.3f} s | {seconds / self.floor:.2f} | {note} |", flush=True)


def suites(bench: Bench) -> None:
    godot_cpp = os.environ.get("GODOT_CPP_PROJECT")
    for kind, count, work in KINDS:
        theirs = 0.0
        if bench.gut:
            tests = workloads.gut_suite(kind, count, bench.gut)
            script = ["-s", "addons/gut/gut_cmdln.gd", f"-gdir=res://{tests.name}", "-gexit"]
            theirs = bench.mean(GODOT, "--headless", "--fixed-fps", "60", "--path", tests.parent, *script)
        for language, make in [("Rust", workloads.rust_suite), ("GDScript", workloads.gdscript_suite)]:
            ours = bench.tool(make(kind, count), "test")
            note = f"GUT takes {theirs:.3f} s, {theirs / ours:.1f} times as long" if theirs else ""
            bench.row(f"{language}, {work}", ours, note)
        if godot_cpp:
            folder = workloads.cpp_suite(kind, count, Path(godot_cpp))
            bench.row(f"C++, {work}", bench.tool(folder, "test", "--no-build"))


def frameworks(bench: Bench) -> None:
    """A GUT suite under gdextest and under GUT's own runner, both in real time."""
    for count in (1, 1000) if bench.gut else ():
        tests = workloads.gut_suite("node", count, bench.gut or WORK)
        write(tests.parent / ".gdextest.toml", f'[gdextest]\ngodot = "{GODOT}"\nsuites.gut = ["{tests.name}"]\n')
        script = ["-s", "addons/gut/gut_cmdln.gd", f"-gdir=res://{tests.name}", "-gexit"]
        theirs = bench.mean(GODOT, "--headless", "--path", tests.parent, *script)
        bench.row(f"GUT suite of {count:,}", bench.tool(tests.parent, "test"), f"GUT's runner takes {theirs:.3f} s")
    folder = WORK / "program"
    write(folder / "project.godot", "config_version=5\n")
    write(folder / "run.gd", "extends SceneTree\nfunc _initialize() -> void:\n\tquit(0)\n")
    write(folder / ".gdextest.toml", f'[gdextest]\ngodot = "{GODOT}"\nsuites.programs = ["run.gd"]\n')
    bench.row("1 program", bench.tool(folder, "test"))


def render(bench: Bench) -> None:
    """Plain Godot draws on a display that is running already, and gdextest starts its own each time."""
    xvfb = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(xvfb, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        display = "DISPLAY=:" + next(server.stdout or iter([""])).strip()
        for method, api in [("gl_compatibility", "OpenGL"), ("forward_plus", "Vulkan")]:
            for frames in (3, 20):
                folder, plain = workloads.screenshot_test(method, frames)
                flags = ["--audio-driver", "Dummy", "--fixed-fps", "60", "--quit-after", str(frames)]
                theirs = bench.mean("env", display, GODOT, "--path", plain, *flags, runs=5)
                ours = bench.tool(folder, "test", runs=5)
                note = f"{ours / theirs:.2f} times plain Godot's {theirs:.3f} s"
                bench.row(f"A screenshot after {frames} frames, by {api}", ours, note)
        server.terminate()


def peak_megabytes(folder: Path, *arguments: str) -> float:
    """Of the CLI alone, without the engine. It needs Linux."""
    peak = 0
    with subprocess.Popen(
        [GDEXTEST, *arguments], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as cli:
        while cli.poll() is None:
            lines = Path(f"/proc/{cli.pid}/status").read_text().splitlines()
            peak = max([peak, *(int(line.split()[1]) for line in lines if line.startswith("VmHWM"))])
            time.sleep(0.002)
    return peak / 1000


def scale(bench: Bench) -> None:
    folder, arguments = workloads.puppet(), ["test", "--tag", "generated"]
    for count in (10_000, 100_000):
        os.environ["PUPPET_COUNT"] = str(count)
        seconds = bench.tool(folder, *arguments, runs=bench.runs if count < 100_000 else 5)
        memory = peak_megabytes(folder, *arguments, "--json", "all.json")
        bench.row(
            f"{count:,} empty tests", seconds, f"{(seconds - bench.floor) / count * 1e6:.0f} µs a test; {memory:.0f} MB"
        )
    bench.row("`list`, 100,000 tests", bench.tool(folder, "list", runs=5))
    os.environ.update(PUPPET_COUNT="10", PUPPET_CRASH_EVERY="1")
    bench.row("Each crash, of 10", bench.tool(folder, *arguments, runs=5, fails=True) / 10)
    del os.environ["PUPPET_CRASH_EVERY"]


def workers(bench: Bench) -> None:
    body = "(0..200_000_000_u64).for_each(|n| _ = std::hint::black_box(n));"
    test = "mod s{n} {{ #[gdextest::test] fn busy() {{ " + body + " }} }}"
    folder = workloads.crate("busy", "#[allow(unused)] use TestContext as _;\n" + workloads.repeated(test, 8))
    one, two = (bench.tool(folder, "test", "-j", jobs, runs=2) for jobs in "12")
    bench.row("8 CPU-bound suites, `-j 2`", two, f"{one / two:.2f} times as fast as `-j 1`")


def assets(bench: Bench) -> None:
    folder = workloads.with_assets(2000)
    run(folder, GDEXTEST, "test")
    # A file that changed in the last two seconds is hashed again.
    time.sleep(2)
    bench.row("2,000 assets (200 MB), unchanged", bench.tool(folder, "test"))
    imported = folder / "build/gdextest/project/.godot/imported"
    write(folder / "godot/art0/0.png", workloads.noise_png(time.time_ns()))
    start = time.time()
    run(folder, GDEXTEST, "test")
    again = sum(file.stat().st_mtime > start for file in imported.glob("*.ctex"))
    bench.row("The same, one changed", time.time() - start, f"{again} imported; one run")
    bench.row("`fixture`, 2,000 assets", bench.tool(folder, "fixture", "--out", WORK / "out", runs=3))
    bench.row("`verify`, 2,000 assets", bench.tool(folder, "verify", runs=3))


def editor(bench: Bench) -> None:
    folder = WORK / "editor"
    write(folder / "tests/one.cpp", workloads.CPP_HEADERS + "GDEX_TEST(s, t) { GDEX_EXPECT(true); }\n")
    write(folder / ".gdextest.toml", f'[gdextest]\ngodot = "{GODOT}"\nhost.mode = "editor"\n')
    ours, bare = bench.tool(folder, "test", runs=5), bench.mean(*bench.bare, "--editor", runs=5)
    bench.row("1 C++ test in the editor", ours, f"{ours / bare:.2f} times the bare editor's {bare:.2f} s")


def builds(bench: Bench) -> None:
    folder = workloads.rust_suite("node", 1)
    source, times = folder / "src/lib.rs", []
    with subprocess.Popen(
        [GDEXTEST, "test", "--watch"], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as cli:
        start, build = 0.0, 0.0
        for line in cli.stderr or []:
            build = time.time() - start if "Finished" in line else build
            if "waiting for a change" in line:
                times.append((build, time.time() - start))
                if len(times) > 10:
                    cli.terminate()
                    break
                source.write_text(source.read_text() + "\n")
                start = time.time()
    build, total = (statistics.mean(column) for column in zip(*times[1:], strict=True))
    bench.row(
        "`--watch`, from the build's end to the verdict", total - build, f"The build ends {build:.2f} s after the save"
    )

    shutil.rmtree(WORK / "fresh", ignore_errors=True)
    folder = workloads.crate("fresh", None)
    run(folder, "cargo", "build")
    run(folder, GDEXTEST, "init")
    start = time.time()
    run(folder, GDEXTEST, "test", "--no-run")
    bench.row("First build with the SDK", time.time() - start, "One run")


def compiling(bench: Bench) -> None:
    body = "TEST(s, t{n}) {{ int value = {n}; @EXPECT_EQ(value, {n}); @EXPECT_TRUE(value >= 0); }}"
    write(WORK / "ours.cpp", workloads.CPP_HEADERS + workloads.repeated("GDEX_" + body.replace("@", "GDEX_"), 1000))
    write(WORK / "theirs.cpp", "#include <gtest/gtest.h>\n" + workloads.repeated(body.replace("@", ""), 1000))
    flags = ["-std=c++20", "-DGDEXTEST_ENABLED", f"-I{workloads.REPOSITORY}/sdk/cpp/include", "-c"]
    ours, theirs = (bench.mean("c++", *flags, file, runs=2) for file in ("ours.cpp", "theirs.cpp"))
    bench.row("Compiling 1,000 C++ tests", ours, f"GoogleTest takes {theirs:.1f} s")


def install(bench: Bench) -> None:
    folder, cache = WORK / "install", WORK / "install/cache"
    program = max(Path(GODOT).parent.glob("**/godot.bin"), default=Path(GODOT))
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "godot.zip").exists():
        with zipfile.ZipFile(folder / "godot.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(program, "godot")
    serve = [sys.executable, "-u", "-m", "http.server", "--bind", "127.0.0.1", "0"]
    with subprocess.Popen(serve, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        url = next(server.stdout or iter([""])).split("(")[1].split(")")[0] + "godot.zip"
        checksum = hashlib.sha512((folder / "godot.zip").read_bytes()).hexdigest()
        write(folder / ".gdextest.toml", f'[gdextest.engine]\nurl = "{url}"\nsha512 = "{checksum}"\n')
        os.environ.update(GDEXTEST_CACHE_DIR=str(cache), NO_PROXY="127.0.0.1")
        empty = shlex.join(["rm", "-rf", str(cache)])
        tools = (
            f"mkdir install/cache && cd install/cache && curl -sO {url} && sha512sum godot.zip && unzip -q godot.zip"
        )
        theirs = bench.mean("sh", "-c", tools, runs=5, prepare=empty)
        ours = bench.mean(GDEXTEST, "--project-root", folder, "godot", "fetch", runs=5, prepare=empty)
        server.terminate()
    bench.row("`godot fetch` from loopback", ours, f"`curl`, `sha512sum` and `unzip` take {theirs:.2f} s")
    for command in ("path", "list", "verify", "prune"):
        bench.row(f"`godot {command}`", bench.tool(folder, "godot", command, runs=5))


def commands(bench: Bench) -> None:
    folder = workloads.rust_suite("node", 1)
    for command in (["list"], ["doctor"], ["fixture", "--out", str(WORK / "small-out")], ["verify"]):
        bench.row(f"`{command[0]}`, 1 test", bench.tool(folder, *command, runs=10))
    folder = workloads.puppet()
    os.environ["PUPPET_COUNT"] = "20000"
    for shard in range(100):
        if not (folder / f"shard{shard}.json").exists():
            run(folder, GDEXTEST, "test", "--tag=generated", f"--shard={shard}/100", f"--json=shard{shard}.json")
    outputs: list[str | Path] = ["--json", WORK / "merged.json", "--junit", WORK / "merged.xml"]
    bench.row(
        "`report`, 20,000 tests in 100 shards", bench.tool(folder, "report", folder / "shard*.json", *outputs, runs=10)
    )


def main() -> None:
    groups: list[Callable[[Bench], None]] = [
        suites,
        frameworks,
        render,
        scale,
        workers,
        assets,
        editor,
        builds,
        compiling,
        install,
        commands,
    ]
    names = [group.__name__ for group in groups]
    parser = argparse.ArgumentParser(prog="scripts/bench")
    parser.add_argument(
        "--gut", type=lambda path: Path(path).resolve(), help="an installed addons/gut, to time beside ours"
    )
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(names)}; all by default")
    options = parser.parse_args()
    if set(options.groups) - set(names):
        parser.error(f"the groups are {', '.join(names)}")
    os.environ["CARGO_TARGET_DIR"] = str(workloads.TARGET)
    # The bare engine and GUT get a home of their own too.
    os.environ.update({f"XDG_{kind}_HOME": str(WORK / "home" / kind) for kind in ("DATA", "CONFIG", "CACHE")})
    bench = Bench(options.runs, options.gut)
    print("| Work | Time | To the floor | |\n|---|---|---|---|")
    bench.measure_floor()
    for group in groups:
        if group.__name__ in (options.groups or names):
            group(bench)


main()
