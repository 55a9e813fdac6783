// Traits are specialised for integers that host classes name.
// may be refused: <chrono>
// gives: 2, 3, 4
// without the check: no member "vector"
#include <chrono>
#include <string>
#include <vector>
template <class T> struct Code { static constexpr int value = 1; };
template <> struct Code<std::vector<int>::size_type> { static constexpr int value = 2; };
template <> struct Code<std::chrono::milliseconds::rep> { static constexpr int value = 3; };
template <> struct Code<std::string::value_type> { static constexpr int value = 4; };
__global__ void k(double* out) {
    out[0] = Code<size_t>::value; out[1] = Code<long>::value; out[2] = Code<char>::value;
}
