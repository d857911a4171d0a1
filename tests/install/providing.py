#!/usr/bin/env python3
"""How bootstrap gets what a machine lacks. It runs on a copy with tables of its own, whose only
addresses are those of a server on loopback."""

import hashlib
import http.server
import io
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
import threading
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def tarball_of_random123() -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        tar.addfile(tarfile.TarInfo("random123/include/Random123/trial.h"))
    return packed.getvalue()


TARBALL = tarball_of_random123()
SUM = hashlib.sha256(TARBALL).hexdigest()


class Handler(http.server.BaseHTTPRequestHandler):
    requests: "list[str]" = []

    def do_GET(self) -> None:
        self.requests.append(self.path)
        body = {"/good.tar.gz": TARBALL, "/changed.tar.gz": TARBALL + b"!"}.get(self.path, b"")
        is_cut = self.path == "/cut.tar.gz"
        self.send_response(302 if self.path == "/moved.tar.gz" else 200 if body or is_cut else 404)
        self.send_header("Location", "/good.tar.gz")
        self.send_header("Content-Length", str(len(TARBALL if is_cut else body)))
        self.end_headers()
        self.wfile.write(TARBALL[:10] if is_cut else body)

    def log_message(self, *_: object) -> None:
        pass


class Providing(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.root)
        self.scripts = self.root / "build-aux/deps"
        shutil.copytree(ROOT / "build-aux/deps", self.scripts, copy_function=shutil.copyfile)
        for script in self.scripts.iterdir():
            script.chmod(0o755)
        self.scripts.chmod(0o755)
        shutil.copy(ROOT / "bootstrap", self.root)
        server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.address = f"http://127.0.0.1:{server.server_port}"
        Handler.requests.clear()

        # A machine with no package manager, StarPU, CUDA or MPI.
        self.bin = self.root / "bin"
        self.bin.mkdir()
        for name in (
            "awk basename bash cat cc c++ as cp curl cut dirname env grep gzip mkdir mktemp mv "
            "nproc realpath rm sha256sum tail tar uniq xargs echo head ld readlink sed"
        ).split():
            found = shutil.which(name, path=os.defpath)  # and not a wrapper, such as ccache's
            (self.bin / name).symlink_to(found or self.skipTest(f"there is no {name}"))
        self.command("id", "echo 1000")

    def command(self, name: str, body: str) -> None:
        (self.bin / name).write_text(f"#!/bin/sh\n{body}\n")
        (self.bin / name).chmod(0o755)

    def machine_lacks(self, *names: str, served: "tuple[str, ...]" = ("absent",)) -> None:
        tests = {name: "false" for name in names}
        if "random123" in names:
            tests["random123"] = "header Random123/trial.h"
        needs = (ROOT / "build-aux/deps/needs").read_text()
        needs = re.sub(
            r"(?m)^(\w+) *\|.*? \|", lambda row: f"{row[1]} | {tests.get(row[1], 'true')} |", needs
        )
        (self.scripts / "needs").write_text(needs)
        rows = [f"random123 {SUM} {self.address}/{file}.tar.gz\n" for file in served]
        for name in ("starpu", "fxt", "openblas", "fftw"):
            rows.append(f"{name} {'0' * 64} {self.address}/{name}.tar.gz\n")
        (self.scripts / "sources").write_text("".join(rows))

    def bootstrap(self, *options: str) -> str:
        """It always ends by failing to get StarPU, if not before. Returns what it said."""
        done = subprocess.run(
            [str(self.root / "bootstrap"), "--without-cuda", *options],
            env={"PATH": str(self.bin), "TMPDIR": str(self.root)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=60,
        )
        self.assertEqual(done.returncode, 1, done.stdout)
        return done.stdout

    def is_built(self) -> bool:
        return (self.root / ".deps/libraries/include/Random123/trial.h").exists()

    def test_a_source_is_downloaded_once_and_built(self) -> None:
        self.machine_lacks("random123", served=("absent", "changed", "moved"))
        said = self.bootstrap()
        self.assertTrue(self.is_built(), said)
        shutil.rmtree(self.root / ".deps/libraries")
        self.bootstrap()
        self.assertTrue(self.is_built())
        self.assertEqual(Handler.requests.count("/good.tar.gz"), 1)

    def test_a_failed_download_names_the_address_and_the_option(self) -> None:
        for file in ("absent", "changed", "cut"):
            self.machine_lacks("random123", served=(file,))
            said = self.bootstrap()
            self.assertRegex(said, rf"--tarballs=FOLDER:\s+{self.address}/{file}.tar.gz\s+.*{SUM}")
            self.assertEqual("wrong SHA-256" in said, file == "changed")
            self.assertEqual(os.listdir(self.root / ".deps/tarballs"), [])
            self.assertFalse(self.is_built())

    def test_a_folder_of_tarballs_needs_no_network(self) -> None:
        self.machine_lacks("random123", served=("good",))
        folder = self.root / "carried"
        folder.mkdir()
        (folder / "good.tar.gz").write_bytes(TARBALL[:-1])
        self.assertIn(f"{self.address}/good.tar.gz", self.bootstrap(f"--tarballs={folder}"))
        self.assertFalse(self.is_built())
        (folder / "any name.tgz").write_bytes(TARBALL)
        self.bootstrap(f"--tarballs={folder}")
        self.assertTrue(self.is_built())
        self.assertEqual(Handler.requests, [])

    def test_fetch_fills_such_a_folder(self) -> None:
        self.machine_lacks(served=("good",))
        self.assertIn("starpu could not", self.bootstrap("fetch", str(self.root / "carried")))
        self.assertEqual((self.root / "carried/random123.tar.gz").read_bytes(), TARBALL)

    def test_it_asks_only_for_what_the_options_need(self) -> None:
        self.machine_lacks("mpi", "openblas", "fftw", "fxt", "fortran", "check")
        libraries = ["--with-cblas=libblis.so", "--with-fftw=libmkl_rt.so"]
        for options, asked in (
            ([], ["fftw", "openblas"]),
            (libraries, ["fxt"]),
            ([*libraries, "--without-fxt"], ["starpu"]),
        ):
            said = self.bootstrap(*options)
            self.assertEqual(re.findall(r"source of (\w+) could not", said), asked, said)
        self.assertIn("no mpicc. Load a module", self.bootstrap(*libraries, "--with-mpi"))
        self.assertNotIn("mpi", self.bootstrap(*libraries, "--without-mpi"))

    def machine_has_mpicc_alone(self, library: str) -> None:
        """As Debian's openmpi-bin and mpich leave it. The package manager adds the header."""
        self.machine_lacks()
        needs = self.scripts / "needs"
        needs.write_text(re.sub(r"(?m)^(mpi\w*) \| true", r"\1 | try_mpicc", needs.read_text()))
        header = self.root / "mpi.h"
        header.unlink(missing_ok=True)
        self.command(
            "mpicc",
            f'[ "$1" != -show ] || exec echo cc -l{library}\n'
            f'exec cc -nostdinc -I{self.root} "$@"',
        )
        self.command("apt-cache", "echo libopenmpi-dev; echo libmpich-dev")
        self.command("apt-get", f'[ "$1" != install ] || echo "#define MPI_Finalize() 0" >{header}')

    def test_an_mpicc_without_headers_is_not_used(self) -> None:
        self.machine_has_mpicc_alone("mpi")
        said = self.bootstrap()
        self.assertRegex(said, r"(?s)will not span ranks[^\n]*mpi\.h.*source of starpu")
        for option in ("--with-mpi", "MPICC=mpicc"):
            self.assertRegex(self.bootstrap(option), r"mpi\.h.*install libopenmpi-dev.*\n$")

    def test_an_mpicc_gets_the_headers_of_its_own_mpi(self) -> None:
        self.command("id", "echo 0")
        for library, package in (("mpi", "libopenmpi-dev"), ("mpich", "libmpich-dev")):
            self.machine_has_mpicc_alone(library)
            said = self.bootstrap()
            self.assertEqual(re.findall(r"installing (.*)", said), [package])
            self.assertNotIn("will not span", said)

    def test_a_partial_or_old_cuda_is_refused_before_anything_is_fetched(self) -> None:
        self.machine_lacks("random123", served=("good",))
        self.assertIn("needs nvcc", self.bootstrap("--with-cuda", "NVCC=absent"))
        self.command("nvcc", f'shift; exec c++ -nostdinc -I{self.root} "$@"')
        runtime = self.root / "cuda_runtime_api.h"
        runtime.write_text("#define CUDART_VERSION 12000\n")
        self.assertRegex(self.bootstrap("--with-cuda"), r"12\.8 or later.*--without-cuda")
        runtime.write_text("#define CUDART_VERSION 12080\n")
        for header in ("cublas_v2.h", "cufft.h", "cusolverDn.h", "nvrtc.h"):
            self.assertIn(header, self.bootstrap("--with-cuda"))
            (self.root / header).touch()
        self.assertEqual(Handler.requests, [])
        self.assertIn("source of starpu", self.bootstrap("--with-cuda"))

    def test_what_dnf_does_not_offer_is_built(self) -> None:
        self.machine_lacks("random123", served=("good",))
        asked = self.root / "asked"
        self.command("dnf", f'echo "$@" >>{asked}; exit 1')
        self.bootstrap()
        self.assertFalse(asked.exists(), "a user who cannot be root")
        self.command("id", "echo 0")
        shutil.rmtree(self.root / ".deps")
        self.bootstrap("--no-packages")
        self.assertFalse(asked.exists())
        shutil.rmtree(self.root / ".deps")
        self.bootstrap()
        self.assertRegex(asked.read_text(), r"^install .* Random123-devel\n$")
        self.assertTrue(self.is_built())


class Examining(unittest.TestCase):
    def test_starpu_is_not_quiet_without_its_folder_of_models(self) -> None:
        folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, folder)
        models = folder / "perfmodels/sampling"
        (folder / "libstarpu-1.4.so").write_bytes(b"/other\0%s\0" % bytes(models))

        def is_quiet(macros: str) -> bool:
            (folder / "starpu_config.h").write_text(macros)
            words = [f"{ROOT}/build-aux/deps/examine-starpu", f"-I{folder}", str(folder)]
            return "starpu_is_quiet=1" in subprocess.check_output(words, text=True).split()

        self.assertFalse(is_quiet(""))
        self.assertTrue(is_quiet("#define STARPU_FORGETS_READS 1\n"))
        models.mkdir(parents=True)
        self.assertTrue(is_quiet(""))

    def test_starpu_must_have_the_mpi_of_mpicc(self) -> None:
        folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, folder)
        (folder / "starpu_config.h").write_text("#define STARPU_MAXCPUS 64\n")
        (folder / "mpi.h").write_text("int MPI_Finalize(void);\n")
        (folder / "mpi.c").write_text("int MPI_Finalize(void) { return 0; }\n")
        (folder / "user.c").write_text("#include <mpi.h>\nint f(void) { return MPI_Finalize(); }\n")

        def run(command: str) -> str:
            return subprocess.check_output(command, shell=True, cwd=folder, encoding="utf-8")

        for name in ("mpi", "mpich"):
            run(f"cc -shared -fPIC mpi.c -o lib{name}.so")
            (folder / name).write_text(f'#!/bin/sh\nexec cc -I. "$@" -L. -l{name}\n')
            (folder / name).chmod(0o755)
        run("./mpich -shared -fPIC user.c -o libstarpumpi-1.4.so")
        for name, is_same in (("mpi", 0), ("mpich", 1)):
            facts = run(f"{ROOT}/build-aux/deps/examine-starpu -I. . ./{name}").split()
            self.assertIn(f"starpu_has_mpi={is_same}", facts)
            self.assertIn("starpu_most_cores=64", facts)
            self.assertIn("starpu_has_cuda=0", facts)


if __name__ == "__main__":
    unittest.main()
