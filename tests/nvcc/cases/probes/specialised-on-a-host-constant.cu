// Tiles are specialised for sizes that host classes supply.
// gives: 2, 3, 4
// may be refused: <random>
// without the check: must be a class or namespace name
#include <random>
#include <ratio>
#include <string>
template <size_t N> struct Tile { static constexpr int id = 1; };
template <> struct Tile<std::kilo::num> { static constexpr int id = 2; };
template <> struct Tile<std::string::npos> { static constexpr int id = 3; };
template <> struct Tile<std::mt19937::state_size> { static constexpr int id = 4; };
__global__ void k(double* out) { out[0] = Tile<1000>::id; out[1] = Tile<size_t(-1)>::id; out[2] = Tile<624>::id; }
