// A class with a field of an unknown type must not get a made-up layout.
// may be refused: undefined
#include <sys/types.h>
struct Log { enum { lines = 3 }; pid_t owner; };
__global__ void k(double* out) { out[0] = Log::lines; out[1] = sizeof(Log::owner); }
