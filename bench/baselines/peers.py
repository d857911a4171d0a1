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
ROW = 64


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


def torch_sort_rows(torch: Any, count: int) -> float:
    keys = torch.rand(count // ROW, ROW, device="cuda")
    require(in_order(torch.sort(keys).values[-1]), "sorted rows")
    return median(on_gpu(torch, lambda: torch.sort(keys)), budget=0.3)


def torch_scan_rows(torch: Any, count: int) -> float:
    x = torch.rand(count // ROW, ROW, device="cuda")
    out = torch.cumsum(x, 1)
    require(torch.allclose(out[:, -1], x.sum(1)), "running sums")
    return median(on_gpu(torch, lambda: torch.cumsum(x, 1, out=out)), budget=0.3)


def torch_top(torch: Any, count: int) -> float:
    keys = torch.randn(count, device="cuda")
    require(torch.topk(keys, 1000).values[0] == keys.max(), "the greatest key first")
    return median(on_gpu(torch, lambda: torch.topk(keys, 1000)), budget=0.3)


class Telescope:
    """examples/closed_loop.h in CuPy. NumPy makes what does not change."""

    LENSLET, SPOT, PHOTONS, GAIN = 32, 64, 2000, 0.5

    def __init__(self, cupy: Any, grid: int) -> None:
        np = importlib.import_module("numpy")
        side, modes, spot = grid * self.LENSLET, grid // 2, self.SPOT
        squares = np.fft.fftfreq(side, 1 / side)[:, None] ** 2 + np.arange(side // 2 + 1) ** 2
        squares[0, 0] = np.inf
        noise = np.fft.rfft2(np.random.default_rng(1).normal(size=(side, side)))
        screen = np.fft.irfft2(noise * squares ** (-11 / 12))
        screen *= 0.6 * grid ** (5 / 6) / screen.std()
        waves = np.pi * np.arange(modes)[:, None] / grid
        angles = waves * (np.arange(grid) + 0.5)
        value, slope = np.cos(angles), -waves * np.sin(angles) * spot / self.LENSLET / (2 * np.pi)
        pairs = [(slope, value), (value, slope)]
        control = np.stack([np.einsum("ir,jc->ijrc", *pair) for pair in pairs], -1)
        control = control.reshape(modes * modes, -1)
        control[1:] /= (control[1:] ** 2).sum(1, keepdims=True)
        at = np.fft.fftfreq(spot, 1 / spot) * (np.arange(spot) != spot // 2)
        weights = np.stack([np.ones(spot * spot), np.repeat(at, spot), np.tile(at, spot)], 1)
        cosines = np.cos(waves * (np.arange(side) + 0.5) / self.LENSLET)
        self.screen, self.cosines, self.control, self.weights = (
            cupy.asarray(each, dtype="float32") for each in (screen, cosines, control, weights)
        )
        self.cupy, self.grid, self.residual = cupy, grid, self.screen
        self.commands = cupy.zeros((modes, modes), "float32")
        self.fields = cupy.zeros((grid, grid, spot, spot), "complex64")

    def frame(self, poisson: Callable[[Any], Any]) -> None:
        cupy, grid, side = self.cupy, self.grid, self.LENSLET
        self.residual = self.screen - self.cosines.T @ (self.commands @ self.cosines)
        phases = self.residual.reshape(grid, side, grid, side).transpose(0, 2, 1, 3)
        cupy.exp(1j * phases, out=self.fields[:, :, :side, :side])
        spots = cupy.fft.fft2(self.fields)
        means = (spots.real**2 + spots.imag**2) * (self.PHOTONS / (self.SPOT * side) ** 2)
        moments = poisson(means).astype("float32").reshape(grid * grid, -1) @ self.weights
        slopes = moments[:, 1:] / moments[:, :1]
        self.commands += self.GAIN * (self.control @ slopes.ravel()).reshape(self.commands.shape)


def cupy_frame(cupy: Any, grid: int) -> float:
    """With the faster of CuPy's two generators."""
    frames = 20
    telescope = Telescope(cupy, grid)

    def seconds_with(poisson: Callable[[Any], Any]) -> float:
        def take_frames() -> None:
            for _ in range(frames):
                telescope.frame(poisson)

        run = on_gpu(cupy, take_frames)
        run()
        return median(run, budget=0.3) / frames

    seconds = min(map(seconds_with, [cupy.random.poisson, cupy.random.default_rng(1).poisson]))
    require(telescope.residual.get().std() < telescope.screen.get().std() / 3, "the loop to close")
    return seconds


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
    "torch-sort-rows": (torch_sort_rows, 1 << 26),
    "torch-scan-rows": (torch_scan_rows, 1 << 26),
    "torch-top": (torch_top, 1 << 28),
    "cupy-frame": (cupy_frame, 32),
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
