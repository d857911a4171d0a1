#!/usr/bin/env python3
"""Traces the programs of traced.c, and checks every output against what they did.

Run it in the build folder, or name the two programs in PLEIAD and TRACED. Checks that need a GPU,
mpirun or a viewer are left out where that is missing. PERFETTO_UI names a folder with a build of
Perfetto's web interface, and NVTX_LISTENER the library of nvtx_listener.c.
"""

import itertools
import json
import os
import random
import re
import shutil
import signal
import string
import subprocess
import tempfile
import unittest
from pathlib import Path

import trace_viewers as viewers
from trace_viewers import SECONDS, Json

PLEIAD = os.path.abspath(os.environ.get("PLEIAD", "pleiad"))
TRACED = os.path.abspath(os.environ.get("TRACED", "tests/traced"))
NVTX_LISTENER = os.path.abspath(os.environ.get("NVTX_LISTENER", "tests/.libs/libnvtxlistener.so"))
IS_OWN_STARPU = Path(os.environ.get("STARPU_LIBDIR", "/"), "../../recipe").exists()
MPIRUN = os.environ.get("MPIRUN", "mpirun")
RANKS = [str(Path(__file__).resolve().parents[1] / "support/mpirun-here"), "-np", "3"]
TWO_MEMORIES = {"HWLOC_SYNTHETIC": "numa:2(memory=8GB) core:2 pu:1", "STARPU_USE_NUMA": "1"}
HAS_GPU = "no GPU" not in subprocess.check_output([PLEIAD, "info"], text=True)

Run = subprocess.CompletedProcess[str]

AWKWARD = [
    '"quoted" \\',
    "two\nlines\t\x1b[31m",
    "</script><img src=x onerror=document.title=1>",
    "<!--<script>",
    "%s%n $ # ~ ? '",
    "na\u00efve \u6f22 \U0001f680",
    "__proto__",
    "rows 1,2 -> 3",
    *(f"{mark}x{mark}" for mark in string.punctuation),
]
MENDED = {
    "bad \udcff\udced\udca0\udc80 \udce2\udc82": "bad " + "\ufffd" * 4 + " \ufffd\ufffd",
    "\u00e9" * 5000: "\u00e9" * 126 + "\u2026",
}


def nanoseconds(events: list[Json]) -> list[tuple[int, int]]:
    return [(round(1000 * e["ts"]), round(1000 * e["ts"]) + round(1000 * e["dur"])) for e in events]


def covered(events: list[Json]) -> float:
    """The microseconds in which any of them is under way."""
    total = reached = 0
    for start, end in sorted(nanoseconds(events)):
        total += max(0, end - max(start, reached))
        reached = max(reached, end)
    return total / 1000


def unescaped(text: str) -> str:
    """Perfetto may leave the escapes of backslashes and control characters as they are."""
    return re.sub(r"\\u00([01].|5c)", lambda escape: chr(int(escape[1], 16)), text)


class Traces(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.scratch)
        self.folder = self.scratch / "pleiad-trace"
        self.events: list[Json] = []
        self.figures: Json = {}

    def call(self, *words: str, status: int = 0, **settings: str) -> Run:
        usual = {"PLEIAD_GPUS": "0", "PLEIAD_CPUS": "4", "STARPU_TRACE_BUFFER_SIZE": "4"}
        run = subprocess.run(
            words,
            cwd=self.scratch,
            env=os.environ | usual | settings,
            check=False,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=SECONDS,
        )
        self.assertEqual(run.returncode, status, run.stderr)
        return run

    def load(self) -> None:
        """Reads the JSON trace, and checks what Perfetto asks of it."""
        trace = json.loads((self.folder / "trace.json").read_text("utf-8"))
        self.figures = trace["otherData"]
        lanes = {
            (e["pid"], e["tid"]): e["args"]["name"]
            for e in trace["traceEvents"]
            if e["name"] == "thread_name"
        }
        self.events = [
            e | {"lane": lanes[e["pid"], e["tid"]], "label": e["args"].get("label")}
            for e in trace["traceEvents"]
            if e["ph"] == "X"
        ]
        for thread in {e["tid"] for e in self.events}:
            times = nanoseconds([e for e in self.events if e["tid"] == thread])
            self.assertEqual(list(itertools.chain(*times)), sorted(itertools.chain(*times)))
            self.assertGreaterEqual(times[0][0], 0)

    def trace(self, *words: str, **settings: str) -> Run:
        run = self.call(PLEIAD, "trace", "--", *words, status=0, **settings)
        self.load()
        self.check_counters(run, settings.get("PLEIAD_WINDOW") != "0")
        return run

    def labels(self) -> dict[str, int]:
        return {row["name"]: row["count"] for row in self.figures["labels"]}

    def check_counters(self, run: Run, tasks_are_shared: bool = True) -> None:
        lines = [json.loads(line) for line in run.stdout.splitlines()]
        counted = sum(line["tasks"] for line in lines)
        self.assertGreaterEqual(self.figures["tasks"], counted)
        self.assertTrue(tasks_are_shared or self.figures["tasks"] == counted)
        self.assertEqual(self.figures["tasks"], sum(e["cat"] == "task" for e in self.events))
        moved = dict.fromkeys(["to_gpus", "from_gpus", "between", "sent"], 0)
        for link in self.figures["links"]:
            (*here, source, _), (*there, target, _) = link["from"].split(), link["to"].split()
            moved[
                "sent"
                if here != there
                else "between"
                if source == target
                else "to_gpus"
                if target == "GPU"
                else "from_gpus"
            ] += link["bytes"]
        self.assertEqual(moved, {kind: sum(line[kind] for line in lines) for kind in moved})

    def check_times(self) -> None:
        """Works the figures out again from the slices."""

        def on(device: str, *kinds: str) -> list[Json]:
            return [e for e in self.events if e["cat"] in kinds and device in e["lane"]]

        for link in self.figures["links"]:
            moving = [e for e in self.events if e["lane"] == link["name"]]
            computing = on(link["from"], "task") + on(link["to"], "task")
            both = covered(moving) + covered(computing) - covered(moving + computing)
            self.assertAlmostEqual(link["us"], covered(moving), 2)
            self.assertAlmostEqual(link["hidden_us"], both, 2)
        for device in self.figures["devices"]:
            active = covered(on(device["name"], "task", "copying task", "copy", "message"))
            self.assertAlmostEqual(device["computing_us"], covered(on(device["name"], "task")), 2)
            self.assertAlmostEqual(device["idle_us"], self.figures["elapsed_us"] - active, delta=20)
        for row in self.figures["operations"]:
            tasks = [
                e for e in on(row["device"], "task", "copying task") if e["name"] == row["name"]
            ]
            self.assertEqual(row["count"], len(tasks))
            self.assertAlmostEqual(row["us"], sum(e["dur"] for e in tasks), 2)
        path = self.path()
        self.assertAlmostEqual(self.figures["path_us"], sum(e["dur"] for e in path), delta=1)
        for before, after in itertools.pairwise(path):
            self.assertLessEqual(
                before["ts"] + before["dur"], after["ts"] + (50 if HAS_GPU else 1e-3)
            )

    def path(self) -> list[Json]:
        return sorted((e for e in self.events if "critical" in e["args"]), key=lambda e: e["ts"])

    def check_starpu_outputs(self, folder: Path, *names: str) -> None:
        if not IS_OWN_STARPU and any("without FxT" in note for note in self.figures["notes"]):
            return
        self.assertEqual(self.figures["notes"], [])
        texts = [(folder / name).read_text("utf-8") for name in ("paje.trace", "dag.dot")]
        if shutil.which("dot"):
            texts.append(viewers.in_graphviz(folder))
        if shutil.which("vite"):
            said, lanes = viewers.in_vite(folder)
            self.assertIn("\n0 errors and 0 warnings", "\n" + said)
            self.assertIn("CPU0", {lane.split("_")[-1] for lane in lanes})
        if shutil.which("pj_dump") and shutil.which("rec2csv"):
            tables = viewers.as_starvz_reads(folder)
            self.assertLess(tables.longest_line, 499, "StarVZ has 500 bytes for a line")
            self.assertEqual(tables.states, {job: tables.records[job] for job in tables.states})
            for edge in tables.edges:
                self.assertRegex(edge, r'^"\w+"->"\w+"$')
            texts.append(" ".join(map(":".join, tables.states.items())))
        for name, text in itertools.product(names, texts):
            self.assertIn(name, text)

    def check_in_perfetto(self) -> None:
        if not viewers.PERFETTO_UI:
            return
        found = viewers.in_perfetto(self.folder)
        self.assertEqual(found["faults"], [])
        slices = [[text and unescaped(text) for text in each] for each in found["slices"]]
        self.assertCountEqual(slices, [[e["lane"], e["name"], e["label"]] for e in self.events])

    def browse(self) -> Json:
        if not shutil.which("chromium"):
            self.skipTest("there is no Chromium")
        found = viewers.in_chromium(self.folder)
        self.assertEqual(found["errors"], [])
        return found

    # ---- The figures

    def test_the_critical_path_of_a_known_graph(self) -> None:
        for window in "01":
            self.check_critical_path(PLEIAD_TILE_BYTES="1G", PLEIAD_WINDOW=window)

    def check_critical_path(self, **settings: str) -> None:
        run = self.trace(TRACED, "graph", **settings)
        self.check_times()
        self.check_starpu_outputs(self.folder, "left_1:pld_add")
        self.assertIn("critical path", run.stderr)
        chains = [
            ["source", "left 1", "left 2", "join"],
            ["source", "right", "join"],
            ["source", "left 1", "overwrite", "after"],
            ["source", "right", "overwrite", "after"],
            ["alone"],
        ]
        times = {e["label"]: e["dur"] for e in sorted(self.events, key=lambda e: e["dur"])}
        longest = max(chains, key=lambda chain: sum(times[label] for label in chain))
        self.assertEqual([e["label"] for e in self.path()], longest)

    def test_the_use_of_the_workers_and_what_held_them_back(self) -> None:
        for how, reason in (("chained", "dependencies"), ("slowly", "submission"), ("apart", "")):
            run = self.trace(TRACED, "naps", how, PLEIAD_GPUS="0", PLEIAD_CPUS="2")
            (device,) = self.figures["devices"]
            shares = self.figures["shares"]
            busy = sum(e["dur"] for e in self.events if e["cat"] == "task")
            self.assertAlmostEqual(device["busy_us"], busy, delta=1)
            use = busy / device["workers"] / self.figures["elapsed_us"]
            self.assertAlmostEqual(shares["tasks"], use, 3)
            self.assertAlmostEqual(sum(shares.values()), 1, 2)
            self.assertIn(self.figures["verdict"], run.stderr)
            self.assertIn("pld_copy(internal copy)", "+".join(e["name"] for e in self.events))
            if reason and device["workers"] == 2:
                self.assertIn(f"held back by {reason}", run.stderr)
            elif not reason:
                self.assertGreater(use, 0.55)

    def check_moves(self, **settings: str) -> None:
        self.trace(TRACED, "moves", **settings)
        self.check_times()
        self.check_starpu_outputs(self.folder, "travelling:pld_add")
        self.check_in_perfetto()
        self.assertGreaterEqual(self.figures["bytes"], 5 << 21)
        self.assertGreaterEqual(
            sum(e["cat"] == "copy" and e["label"] == "travelling" for e in self.events), 5
        )
        if self.path()[-1]["label"] != "staying":
            self.assertGreaterEqual(sum(e["cat"] == "copy" for e in self.path()), 5)
        self.trace(TRACED, "replays", **settings)
        self.assertEqual({e["name"] for e in self.events}, {"pld_replay"})
        self.assertLessEqual(self.figures["hidden_us"], 0.02 * self.figures["transfer_us"])

    def test_copies_between_host_memories(self) -> None:
        self.check_moves(**TWO_MEMORIES)

    @unittest.skipUnless(HAS_GPU, "there is no GPU")
    def test_copies_to_and_from_a_gpu(self) -> None:
        self.check_moves(PLEIAD_GPUS="1")

    # ---- Labels and the page

    def test_labels_nest_and_stay_text(self) -> None:
        self.folder = self.scratch / 'a "b"\n</script>%s' / "c"
        run = self.call(TRACED, "labels", *AWKWARD, *MENDED, PLEIAD_TRACE=str(self.folder))
        self.assertEqual(run.stderr, "")
        self.load()
        expected = {"outer": 3, "outer / inner": 2, "other thread": 1, "unnamed": 1}
        expected |= {"outer" + " / deep" * depth: 1 for depth in range(1, 32)}
        expected |= dict.fromkeys([*AWKWARD, *MENDED.values()], 1)
        self.assertEqual(self.labels(), expected)
        self.assertNotIn("\x1b", (self.folder / "summary.txt").read_text("utf-8"))
        self.check_starpu_outputs(self.folder, "_quoted___:pld_add", "two_lines__[31m:pld_add")
        self.check_in_perfetto()
        found = self.browse()
        self.assertLessEqual(set(expected), set(found["names"]))
        self.assertEqual(found["scripts_and_images"], 3)

    def test_functions_name_their_tasks(self) -> None:
        self.trace(TRACED, "functions", 'my "own"\n\udcff')
        names = [e["name"] for e in sorted(self.events, key=lambda e: e["ts"])]
        self.assertEqual(names, ["pld_map(twice)", 'pld_task(my "own"\n\ufffd)'])
        self.check_starpu_outputs(self.folder, "pld_map(twice)", "pld_task(my__own__\ufffd)")

    def test_a_pass_has_the_names_of_its_calls(self) -> None:
        self.trace(TRACED, "fused")
        self.check_times()
        fused = "pld_add+pld_map(twice)+pld_reduce"
        self.assertIn((fused, "sum"), {(e["name"], e["label"]) for e in self.events})
        self.check_starpu_outputs(self.folder, f"sum:{fused}")
        self.trace(TRACED, "fused", PLEIAD_WINDOW="0")
        self.assertEqual({e["name"] for e in self.events}, set(fused.split("+")))

    @unittest.skipUnless(IS_OWN_STARPU, "build-starpu mends StarPU's conversion for this")
    def test_a_task_with_many_arrays_and_a_long_name(self) -> None:
        self.trace(TRACED, "wide", "l" * 300, "\u00e9" * 300)
        self.check_starpu_outputs(self.folder, "\u2026:pld_replay", "\u2026:pld_task(\u00e9")

    def test_a_page_of_many_tasks(self) -> None:
        count = int(os.environ.get("TRACED_TASKS", "100000"))
        self.trace(TRACED, "many", str(count))
        self.assertEqual(self.figures["path_steps"], count)
        found = self.browse()
        self.assertIn(f"{count:,} tasks", found["answers"])
        self.assertLess(found["elements"], 1000)
        self.assertLess(found["rectangles"], 10000)
        self.assertGreater(found["coloured_pixels"], 0)
        self.assertIn("pld_addstep 0", found["tip"])

    # ---- With no trace

    def test_nothing_is_recorded_unasked(self) -> None:
        run = self.call(TRACED, "graph", STARPU_FXT_PREFIX=str(self.scratch))
        self.assertEqual((run.stderr, list(self.scratch.iterdir())), ("", []))

    def ranges(self, gpus: int) -> list[list[str]]:
        """What each thread tells NVTX, in the order in which the threads began to."""
        run = self.call(
            TRACED, "ranges", PLEIAD_GPUS=str(gpus), NVTX_INJECTION64_PATH=NVTX_LISTENER
        )
        threads: dict[str, list[str]] = {}
        for line in run.stderr.splitlines():
            thread, event = line.split(" ", 1)
            threads.setdefault(thread, []).append(event)
        return list(threads.values())

    @unittest.skipUnless(os.path.exists(NVTX_LISTENER), "this build has no CUDA")
    def test_labels_are_nvtx_ranges(self) -> None:
        self.assertEqual(self.ranges(0), [["push outer", "push inner", "pop", "pop"]])

    @unittest.skipUnless(HAS_GPU, "there is no GPU")
    def test_gpu_tasks_are_nvtx_ranges(self) -> None:
        _, worker = self.ranges(1)
        calls = ["push pld_add", "pop", "push pld_sort", "pop", "push pld_task", "launch", "pop"]
        self.assertEqual(worker, calls)

    # ---- Starts, processes and ranks

    def test_several_starts_and_a_second_run(self) -> None:
        run = self.call(TRACED, "restarts", PLEIAD_TRACE=self.folder.name)
        self.load()
        self.check_counters(run)
        self.assertEqual(self.labels(), {"early": 2, "last": 1})
        self.check_starpu_outputs(self.folder / "start-3", "last:pld_add")
        (self.folder / "start-2" / "mine").touch()
        self.call(TRACED, "handlers", PLEIAD_TRACE=self.folder.name)
        self.load()
        self.assertEqual(self.labels(), {"handled": 1})
        self.assertEqual([path.name for path in self.folder.glob("start-[23]/*")], ["mine"])

    def test_several_programs(self) -> None:
        self.trace("sh", "-c", '"$0" many 500 & "$0" many 500; wait; "$0" graph', TRACED)
        self.assertEqual(len(self.figures["starts"]), 3)

    @unittest.skipUnless(MPIRUN and shutil.which(MPIRUN), "there is no mpirun")
    def test_ranks(self) -> None:
        # Open MPI 5.0.7 crashes if it is given a second command, after a colon.
        only_on_rank_0 = (
            '[ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" != 0 ] || export PLEIAD_TRACE="$0"; exec "$@"'
        )
        for words in (
            [PLEIAD, "trace", "--", *RANKS],
            [*RANKS, PLEIAD, "trace", "--"],
            [*RANKS, "sh", "-c", only_on_rank_0, self.folder.name],
        ):
            run = self.call(*words, TRACED, "sort", PLEIAD_CLUSTER="1", PLEIAD_CPUS="1")
            self.assertEqual(run.stderr.count("The time line is"), PLEIAD in words)
            self.load()
            self.check_counters(run)
            self.check_times()
            self.check_starpu_outputs(self.folder, "pld_sort", "2_")
            self.assertEqual([start["ranks"] for start in self.figures["starts"]], [3])
            self.assertEqual(len(self.figures["links"]), 6)
            self.assertIn("message", {e["cat"] for e in self.path()})
        self.check_in_perfetto()
        self.trace(*RANKS, TRACED, "some-ranks", PLEIAD_CPUS="1")
        self.assertIn("no Paje trace", self.figures["notes"][0])

    # ---- Faults

    def test_the_command_passes_on_what_becomes_of_the_program(self) -> None:
        self.call(PLEIAD, "trace", "--", TRACED, "crash", status=128 + signal.SIGKILL)
        self.load()
        self.assertEqual(self.labels(), {"before": 1})
        self.assertIn("without pld_shutdown", self.figures["notes"][0])
        run = self.call(
            PLEIAD, "trace", "--", "sh", "-c", "echo $1; exit 7", "-", "--help", status=7
        )
        self.assertEqual(run.stdout, "--help\n")
        self.assertIn("nothing was recorded", run.stderr)
        self.call(
            PLEIAD,
            "trace",
            "--",
            "sh",
            "-c",
            "kill $PPID; exec sleep 60",
            status=128 + signal.SIGTERM,
        )
        self.assertIn("./absent", self.call(PLEIAD, "trace", "--", "./absent", status=127).stderr)

    def test_bad_folders(self) -> None:
        (self.scratch / "file").touch()
        for path in ("file", "file/inside", "/".join(["long" * 50] * 5), "x" * 5000):
            for run in (
                self.call(PLEIAD, "trace", "-o", path, "--", TRACED, "graph", status=1),
                self.call(TRACED, "graph", status=1, PLEIAD_TRACE=path),
            ):
                self.assertIn(path[:100], run.stderr)

    def test_a_failed_conversion_spares_the_program(self) -> None:
        (self.folder / "tasks.rec").mkdir(parents=True)  # StarPU aborts when it cannot open this
        run = self.call(TRACED, "handlers", PLEIAD_TRACE=self.folder.name)
        self.assertEqual(run.stderr, "exit handler\n")
        self.load()
        self.assertIn("no Paje trace", self.figures["notes"][0])
        self.assertFalse((self.folder / "dag.dot").exists())

    def test_no_room(self) -> None:
        settings = {"PLEIAD_TRACE": self.folder.name, "PLEIAD_WINDOW": "0"}
        run = self.call(TRACED, "no-room", "10000", status=1, **settings)
        self.assertEqual(json.loads(run.stdout)["tasks"], 10000)
        self.assertRegex(run.stderr, "pld_shutdown: the trace .* is incomplete: File too large\n$")

    def test_damaged_logs(self) -> None:
        self.trace(TRACED, "moves", **TWO_MEMORIES)
        log = (self.folder / "start-1" / "events_0").read_bytes()
        place = 'mkdir "$PLEIAD_TRACE/start-1" && cp log "$PLEIAD_TRACE/start-1/events_0"'
        for seed in range(int(os.environ.get("TRACED_DAMAGES", "20"))):
            chance, damaged = random.Random(seed), bytearray(log)
            for _ in range(3):
                damaged[chance.randrange(48, len(log), 4)] = chance.choice([0, 1, 2, 7, 255])
            (self.scratch / "log").write_bytes(damaged[: chance.randrange(48, 2 * len(log))])
            self.call(PLEIAD, "trace", "--", "sh", "-c", place)
            self.load()


if __name__ == "__main__":
    unittest.main()
