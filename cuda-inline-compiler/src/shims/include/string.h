#pragma once
// memcpy and memset, the only functions that device code has, are built in.
#include <stddef.h>
