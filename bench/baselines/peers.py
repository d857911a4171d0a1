#!/usr/bin/env python3
"""Times CuPy, PyTorch and NumPy on the benchmark's jobs.

peers.py JOB SIZE prints the median in seconds, or nothing if the library is not installed. With no
arguments it prints a table of every job at full size. The benchmark calls it for its baselines.
"""

import importlib
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

ITERATIONS = 200


def median(
    run: Callable[[], object], restore: Callable[[], object] = lambda: None, budget: float = 1.0
) -> float:
    """Of the warm runs that fit the budget. A run that exceeds the budget stands alone."""
    times: list[float] = []
    while len(times) < 31 and sum(times) < budget:
        restore()
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:] or times)


def require(condition: object, expected: str) -> None:
    if not condition:
        sys.exit(f"{sys.argv[0]}: expected {expected}")


def on_gpu(library: Any, work: Callable[[], object]) -> Callable[[], None]:
    """The same work, waited for."""
    wait = (
        library.cuda.synchronize
        if library.__name__ == "torch"
        else library.cuda.Device().synchronize
    )

    def run() -> None:
        work()
        wait()

    return run


def random_keys(count: int) -> Any:
    numpy = importlib.import_module("numpy")
    return numpy.random.default_rng(1).random(count, dtype="float32") * 2 - 1


def in_order(keys: Any) -> bool:
    return bool((keys[:-1] <= keys[1:]).all())


def torch_sort(torch: Any, count: int) -> float:
    keys = torch.rand(count, device="cuda") * 2 - 1
    require(in_order(torch.sort(keys).values), "sorted keys")
    return median(on_gpu(torch, lambda: torch.sort(keys)))


def cupy_sort(cupy: Any, count: int) -> float:
    unsorted = cupy.asarray(random_keys(count))
    keys = unsorted.copy()
    on_gpu(cupy, keys.sort)()
    seconds = median(on_gpu(cupy, keys.sort), on_gpu(cupy, lambda: cupy.copyto(keys, unsorted)))
    require(in_order(keys), "sorted keys")
    return seconds


def cupy_round_trip(cupy: Any, count: int) -> float:
    unsorted = random_keys(count)
    result = unsorted.copy()

    def trip() -> None:
        keys = cupy.asarray(unsorted)
        keys.sort()
        keys.get(out=result)

    trip()
    seconds = median(trip)
    require(in_order(result), "sorted keys")
    return seconds


def cupy_gradients(cupy: Any, side: int) -> float:
    """One iteration on the five-point Laplacian of a square grid."""
    sparse = importlib.import_module("scipy.sparse")
    line = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(side, side))
    matrix = importlib.import_module("cupyx.scipy.sparse").csr_matrix(
        sparse.kronsum(line, line).tocsr()
    )
    solver = importlib.import_module("cupyx.scipy.sparse.linalg").cg
    b = cupy.ones(side * side)

    def solve() -> None:
        require(
            solver(matrix, b, rtol=1e-30, maxiter=ITERATIONS)[1] == ITERATIONS, "every iteration"
        )

    solve()
    return median(on_gpu(cupy, solve)) / ITERATIONS


def numpy_sort(numpy: Any, count: int) -> float:
    unsorted = random_keys(count)
    keys = unsorted.copy()
    seconds = median(keys.sort, lambda: numpy.copyto(keys, unsorted))
    require(in_order(keys), "sorted keys")
    return seconds


def numpy_text(numpy: Any, lines: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "in.txt"), Path(folder, "out.txt")
        values = numpy.random.default_rng(1).uniform(-1, 1, lines).tolist()
        source.write_text("\n".join(map(repr, values)) + "\n")
        return median(lambda: numpy.savetxt(target, numpy.sort(numpy.loadtxt(source))))


# The first word of a name is its library.
JOBS: dict[str, tuple[Callable[[Any, int], float], int]] = {
    "torch-sort": (torch_sort, 1 << 28),
    "cupy-sort": (cupy_sort, 1 << 28),
    "cupy-round-trip": (cupy_round_trip, 1 << 28),
    "cupy-gradients": (cupy_gradients, 1000),
    "numpy-sort": (numpy_sort, 1 << 28),
    "numpy-text": (numpy_text, 10**7),
}


def measure(name: str, size: int) -> float | None:
    try:
        library = importlib.import_module(name.split("-")[0])
    except ImportError:
        return None
    if library.__name__ != "numpy" and not library.cuda.is_available():
        return None
    return JOBS[name][0](library, size)


def main(arguments: list[str]) -> None:
    if not arguments:
        print("| Job | Size | Seconds |\n|---|---|---|")
        for name, (_, size) in JOBS.items():
            seconds = measure(name, size)
            print(
                f"| {name} | {size} | {'not installed' if seconds is None else f'{seconds:.3g}'} |"
            )
    elif len(arguments) != 2 or arguments[0] not in JOBS or not arguments[1].isdigit():
        sys.exit(f"usage: peers.py [JOB SIZE], where JOB is one of {', '.join(JOBS)}")
    elif (seconds := measure(arguments[0], int(arguments[1]))) is not None:
        print(seconds)


if __name__ == "__main__":
    main(sys.argv[1:])
