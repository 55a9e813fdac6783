// gives: 0.5
struct Sizes { static const int n = 3; };
const float whole = 0.5f + Sizes::n;
const float part = whole / 7;
__global__ void k(double* out) { out[0] = part; }
