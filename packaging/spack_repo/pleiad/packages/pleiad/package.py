from pathlib import Path

from spack.package import conflicts, depends_on, find_libraries, variant, version
from spack_repo.builtin.build_systems.autotools import AutotoolsPackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Pleiad(AutotoolsPackage, CudaPackage):
    """Array operations as StarPU tasks, on CPUs, GPUs and MPI clusters."""

    git = Path(__file__).resolve().parents[5].as_uri()  # the clone that holds this recipe
    version("main", branch="main")

    variant("mpi", default=True, description="Span the ranks of a cluster")
    variant("fortran", default=True, description="Build the Fortran module")
    variant("fxt", default=True, description="Write StarPU's traces")

    for tool in ("c", "cxx", "autoconf", "automake", "libtool", "m4", "pkgconfig", "random123"):
        depends_on(tool, type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("python@3.6:", type="build", when="+fortran")
    depends_on("check@0.15:", type="test")

    depends_on("pleiad-starpu@1.4.7 ~examples ~fast")
    for feature in ("cuda", "fxt", "mpi"):
        depends_on(f"pleiad-starpu +{feature}", when=f"+{feature}")
        depends_on(f"pleiad-starpu ~{feature}", when=f"~{feature}")
    depends_on("cuda@12.8:", when="+cuda")
    depends_on("mpi", when="+mpi")
    depends_on("hwloc@2:")
    depends_on("highway@1:")
    depends_on("sleef@3.5:")
    depends_on("zlib-api")
    depends_on("openblas +shared ~ilp64 threads=pthreads")
    depends_on("fftw@3 precision=float,double")

    conflicts("cuda_arch=none", when="+cuda", msg="name the GPUs, as in cuda_arch=80,90")

    def shared_object(self, package: str, name: str) -> str:
        return find_libraries(name, self.spec[package].prefix, recursive=True)[0]

    def configure_args(self) -> "list[str]":
        spec = self.spec
        fftw = [self.shared_object("fftw", f"libfftw3{kind}_threads") for kind in ("", "f")]
        arguments = [
            *self.with_or_without("mpi"),
            *self.with_or_without("fortran"),
            f"--with-cblas={self.shared_object('openblas', 'libopenblas')}",
            f"--with-fftw={','.join(fftw)}",
            f"CPPFLAGS=-I{spec['random123'].prefix.include}",
        ]
        if spec.satisfies("+mpi"):
            arguments.append(f"MPICC={spec['mpi'].mpicc}")
        if not spec.satisfies("+cuda"):
            return [*arguments, "--without-cuda"]
        cards = ",".join(spec.variants["cuda_arch"].value)
        return [*arguments, f"--with-cuda={spec['cuda'].prefix}", f"--with-cuda-arch={cards}"]
