"""Times CuPy from an empty cache to a workload's result, in the benchmark's line format.

usage: compiles.py SOURCES_FILE

Form feeds part the file's sources. Each kernel takes `(int n, float* y)`.
"""

import re
import sys
from pathlib import Path
from time import perf_counter

from peers import LENGTH, leave, require


def main() -> None:
    """Compiles each source, and runs its kernels."""
    cupy, numpy = require("cupy"), require("numpy")
    sources = Path(sys.argv[1]).read_text(encoding="utf-8").split("\f")
    y = cupy.asarray(numpy.zeros(LENGTH, numpy.float32))
    cupy.cuda.runtime.deviceSynchronize()

    laps = [perf_counter()]
    for source in sources:
        module = cupy.RawModule(code=source, options=("--std=c++17",))
        for name in re.findall(r'extern "C" __global__ void (\w+)', source):
            module.get_function(name)((1,), (LENGTH,), (numpy.int32(LENGTH), y))
        laps.append(perf_counter())
    values = y.get().tolist()
    print(f"sample\t{perf_counter() - laps[0]}\t")
    if len(sources) > 1:
        print(f"sample\t{laps[2] - laps[1]}\tsecond")
    print(f"result\t{sum(place * value for place, value in enumerate(values, 1))}")
    leave(f"version\tCuPy {cupy.__version__}")


if __name__ == "__main__":
    main()
