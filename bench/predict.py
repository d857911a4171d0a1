#!/usr/bin/env python3
"""Predicts times on many ranks from the benchmark's rows: predict.py RANKS.md [GPU.md]

The first page has the rows of `bench ranks-`. The model is set beside those that it can be checked
against. With a second page that has a GPU's rows, it also predicts 64 such GPUs in 8 nodes.
"""

import math
import re
import sys
from dataclasses import dataclass
from pathlib import Path

UNITS = {"us": 1e-6, "ms": 1e-3, "s": 1.0}
GPUS, GPUS_IN_A_NODE = 64, 8
NETWORK_SECONDS = 2e-6  # assumed, like the next: InfiniBand, with four links of 200 Gbit/s a node
NODE_BYTES_PER_SECOND = 100e9
GPU_COPY_SECONDS = 20e-6  # to start one, as in src/device/cost.c


@dataclass
class Link:
    latency: float
    bytes_per_second: float

    def seconds(self, messages: float, size: float) -> float:
        return messages * self.latency + size / self.bytes_per_second


def read_times(path: str) -> dict[str, float]:
    rows = re.findall(r"^\| (.*?) \| ([\d.e+]+) (us|ms|s) \|", Path(path).read_text("utf-8"), re.M)
    return {name: float(amount) * UNITS[unit] for name, amount, unit in rows}


def find(times: dict[str, float], pattern: str) -> list[tuple[list[int], float]]:
    """The numbers in the name of each row that matches, and its time."""
    matches = [(re.fullmatch(pattern, name), seconds) for name, seconds in times.items()]
    found = [([int(n) for n in match.groups()], seconds) for match, seconds in matches if match]
    return found or sys.exit(f"predict.py: no row is like '{pattern}'")


def measured_link(times: dict[str, float]) -> Link:
    ([small], quick), ([large], slow) = sorted(find(times, r"(\d+) bytes there and back.*"))
    bytes_per_second = 2 * (large - small) / (slow - quick)
    return Link(quick / 2 - small / bytes_per_second, bytes_per_second)


# Each takes the time of one rank's share by itself. The counts are those of doc/clusters.md.


def stencil(share: float, link: Link, halo_bytes: float) -> float:
    return max(share, link.seconds(1, 2 * halo_bytes))


def gradients(share: float, link: Link, ranks: int, halo_bytes: float) -> float:
    return stencil(share, link, halo_bytes) + link.seconds(2 * math.ceil(math.log2(ranks)), 0)


def sort(share: float, link: Link, ranks: int, share_bytes: float) -> float:
    """Of 32-bit keys. Merging what has arrived counts as sorting it."""
    messages = 9 * math.ceil(math.log2(ranks)) + ranks - 1
    return 2 * share + link.seconds(messages, share_bytes * (1 - 1 / ranks))


def check(times: dict[str, float], link: Link) -> None:
    jobs = {
        "conjugate gradients": r"an iteration of conjugate gradients, (\d{3,})\^2 f64",
        "stencil": r"a step of a 5-point stencil, (\d+)\^2 f64",
        "sort": r"sort 2\^(\d+) f32",
    }
    print("| Job | Ranks | Measured | The model |\n|---|---|---|---|")
    for job, pattern in jobs.items():
        rows = sorted(find(times, pattern + r", on (\d+) ranks? of one core"))
        for (size, ranks), seconds in rows[1:]:
            share = rows[0][1] / ranks
            model = {
                "conjugate gradients": gradients(share, link, ranks, 8 * size),
                "stencil": stencil(share, link, 8 * size),
                "sort": sort(share, link, ranks, 4 * 2 ** min(size, 62) / ranks),
            }[job]
            print(f"| {job} | {ranks} | {seconds * 1e3:.4g} ms | {model * 1e3:.4g} ms |")


def predict(gpu: dict[str, float], host: Link) -> None:
    """Each GPU has the share that was timed on one. Its parcels pass through pinned memory."""
    ([mebibytes], both_ways), *_ = find(gpu, r"elementwise pass on the GPU, (\d+) MiB.*")
    seconds_a_byte = 2 * both_ways / (mebibytes << 20) + GPUS_IN_A_NODE / NODE_BYTES_PER_SECOND
    link = Link(host.latency + NETWORK_SECONDS + 2 * GPU_COPY_SECONDS, 1 / seconds_a_byte)
    (_, iteration), *_ = find(gpu, r"an iteration of conjugate gradients, 10\^6 f64")
    ([side], step), *_ = find(gpu, r"5-point stencil on (\d+)\^2 f32, on the GPU")
    ([power], sorting), *_ = find(gpu, r"sort 2\^(\d+) f32 on the GPU")
    wider = math.sqrt(GPUS)
    rows = {
        "conjugate gradients, 10^6 f64": (iteration, gradients(iteration, link, GPUS, 8e3 * wider)),
        f"stencil, {side}^2 f32": (step, stencil(step, link, 4 * side * wider)),
        f"sort, 2^{power} f32": (sorting, sort(sorting, link, GPUS, 4 * 2**power)),
    }
    print(f"\n| Each GPU's share | Measured on one | Predicted on {GPUS} |\n|---|---|---|")
    for name, (alone, together) in rows.items():
        print(f"| {name} | {alone * 1e3:.4g} ms | {together * 1e3:.4g} ms |")


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    times = read_times(sys.argv[1])
    link = measured_link(times)
    microseconds, gigabytes = link.latency * 1e6, link.bytes_per_second / 1e9
    print(f"A message takes {microseconds:.0f} us, and {gigabytes:.1f} GB/s.\n")
    check(times, link)
    if len(sys.argv) == 3:
        predict(read_times(sys.argv[2]), link)


if __name__ == "__main__":
    main()
