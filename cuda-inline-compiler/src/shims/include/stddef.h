#pragma once
// size_t, ptrdiff_t and NULL are built in.

// NVRTC has no __builtin_offsetof, and libcu++'s offsetof is not a constant expression.
#undef offsetof
#define offsetof(type, member) ((size_t)__INTADDR__(&((type*)0)->member))
