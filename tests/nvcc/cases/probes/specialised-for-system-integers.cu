// Traits are specialised for system headers' integers whose names do not end in _t.
// may be refused: <elf.h>
// gives: 2, 3
// without the check: "Elf64_Half" is undefined
#include <elf.h>
#include <linux/types.h>
template <class T> constexpr int code = 1;
template <> constexpr int code<Elf64_Half> = 2;
template <> constexpr int code<__be32> = 3;
__global__ void k(double* out) { out[0] = code<unsigned short>; out[1] = code<unsigned>; }
