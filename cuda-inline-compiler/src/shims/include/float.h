#pragma once
// Newer versions of libcu++ define the same macros, with more digits.
#pragma nv_diag_suppress 47
