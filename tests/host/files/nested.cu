#pragma GCC diagnostic ignored "-Wpadded"
#define PAIR(outer, inner) struct S##outer { S##inner a, b; };
struct S0 { char x; };
PAIR(1, 0) PAIR(2, 1) PAIR(3, 2) PAIR(4, 3) PAIR(5, 4) PAIR(6, 5) PAIR(7, 6) PAIR(8, 7)
PAIR(9, 8) PAIR(10, 9) PAIR(11, 10) PAIR(12, 11) PAIR(13, 12) PAIR(14, 13) PAIR(15, 14) PAIR(16, 15)
PAIR(17, 16) PAIR(18, 17) PAIR(19, 18) PAIR(20, 19) PAIR(21, 20) PAIR(22, 21) PAIR(23, 22) PAIR(24, 23)
__global__ void k(S24* all) {}
