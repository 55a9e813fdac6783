#pragma once
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>
#include <thrust/detail/config.h>

// Thrust's functions for the host name these, and are never instantiated here.
namespace std {
template <class> class complex;
template <class, class> class basic_istream;
template <class, class> class basic_ostream;
struct ios_base { enum { failbit = 4 }; };
}

// NVRTC refuses a function that is marked for the host alone.
#undef _CCCL_HOST
#define _CCCL_HOST

// This spelling finds the toolkit's file rather than this one.
#include <thrust/./complex.h>
