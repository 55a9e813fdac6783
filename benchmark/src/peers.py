"""Times one Python peer's first result and launch, in the benchmark's line format.

usage: peers.py PEER SOURCE_FILE

It imports the peer, prints `ready`, and touches the GPU only once its input is closed. That lets
several of these import at once, and still be timed one at a time.
"""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter
from typing import Any, NoReturn

LENGTH = 256
BATCH = 200
BATCHES = 21

Launch = Callable[[], object]


@dataclass
class Peer:
    """A library's way to make an array, wait for the GPU, and turn source into a launch."""

    version: str
    upload: Callable[[list[float]], Any]
    synchronize: Callable[[], object]
    build: Callable[[Any, Any], Launch]


def leave(last_line: str) -> NoReturn:
    """Exits without the interpreter's clean-up, which is slow with torch loaded."""
    print(last_line, flush=True)
    os._exit(0)


def require(name: str) -> Any:
    """Imports a module, or reports the peer as absent."""
    if find_spec(name) is None:
        leave("absent")
    return import_module(name)


def cupy_raw_kernel(source: str) -> Peer:
    """CuPy's RawKernel."""
    cupy, numpy = require("cupy"), require("numpy")

    def build(x: Any, y: Any) -> Launch:
        kernel = cupy.RawKernel(source, "saxpy")
        arguments = (numpy.int32(LENGTH), numpy.float32(1), x, y)
        return lambda: kernel((1,), (LENGTH,), arguments)

    return Peer(
        f"CuPy {cupy.__version__}",
        lambda values: cupy.asarray(numpy.array(values, numpy.float32)),
        cupy.cuda.runtime.deviceSynchronize,
        build,
    )


def torch_peer(torch: Any, build: Callable[[Any, Any], Launch]) -> Peer:
    """What both of torch's ways share."""
    return Peer(
        f"torch {torch.__version__}",
        lambda values: torch.tensor(values, dtype=torch.float32).cuda(),
        torch.cuda.synchronize,
        build,
    )


def torch_compile_kernel(source: str) -> Peer:
    """torch.cuda._compile_kernel, which uses NVRTC."""
    torch = require("torch")
    if not hasattr(torch.cuda, "_compile_kernel"):
        leave("absent")

    def build(x: Any, y: Any) -> Launch:
        # It passes a Python float as a double.
        kernel = torch.cuda._compile_kernel(source.replace("float a", "double a"), "saxpy")
        arguments = [LENGTH, 1.0, x, y]
        return lambda: kernel((1, 1, 1), (LENGTH, 1, 1), arguments)

    return torch_peer(torch, build)


def torch_load_inline(source: str) -> Peer:
    """torch's load_inline, which builds an extension module with nvcc."""
    torch = require("torch")
    extension = import_module("torch.utils.cpp_extension")
    signature = "void step(torch::Tensor x, torch::Tensor y)"
    call = f"saxpy<<<1, {LENGTH}>>>({LENGTH}, 1, x.data_ptr<float>(), y.data_ptr<float>());"

    def build(x: Any, y: Any) -> Launch:
        module = extension.load_inline(
            "saxpy_peer",
            cpp_sources=f"{signature};",
            cuda_sources=f"{source}\n{signature} {{ {call} }}\n",
            functions=["step"],
        )
        return lambda: module.step(x, y)

    return torch_peer(torch, build)


PEERS = {
    "CuPy": cupy_raw_kernel,
    "_compile_kernel": torch_compile_kernel,
    "load_inline": torch_load_inline,
}


def main() -> None:
    """Measures the peer that the arguments name."""
    name, source_file = sys.argv[1:]
    peer = PEERS[name](Path(source_file).read_text(encoding="utf-8"))
    print("ready", flush=True)
    sys.stdin.read()

    values = [float(1 + index % 4) for index in range(LENGTH)]
    x, y = peer.upload(values), peer.upload([1.0] * LENGTH)
    peer.synchronize()
    start = perf_counter()
    launch = peer.build(x, y)
    launch()
    peer.synchronize()
    print(f"sample\t{perf_counter() - start}\t")

    for _ in range(BATCHES):
        start = perf_counter()
        for _ in range(BATCH):
            launch()
        print(f"sample\t{(perf_counter() - start) / BATCH}\tlaunch")
        peer.synchronize()

    launches = 1 + BATCHES * BATCH
    if y.tolist() != [1 + launches * value for value in values]:
        sys.exit(f"{name} computed a wrong result")
    leave(f"version\t{peer.version}")


if __name__ == "__main__":
    main()
