from pathlib import Path

from spack.package import Executable
from spack_repo.builtin.packages.starpu.package import Starpu

SOURCE = Path(__file__).resolve().parents[5]


class PleiadStarpu(Starpu):
    """StarPU as bootstrap builds it: mended, and not limited to 4 GPUs and this machine's cores."""

    def patch(self) -> None:
        Executable(str(SOURCE / "build-aux/deps/patch-starpu"))()

    def configure_args(self) -> "list[str]":
        limits = ["--enable-maxcpus=256", "--enable-maxcudadev=8", "--enable-maxnumanodes=4"]
        return [*super().configure_args(), *limits, "--disable-starpupy"]
