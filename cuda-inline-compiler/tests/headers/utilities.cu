static_assert(std::min(2, 1) == 1 && std::max(2, 3) == 3 && std::min<long>(1, 2u) == 1);
static_assert(std::min({3, 1, 2}) == 1 && std::max({1, 3, 2}) == 3);
static_assert(std::clamp(0, 1, 3) == 1 && std::clamp(2, 1, 3) == 2 && std::clamp(9, 1, 3) == 3);

struct Greater {
    constexpr bool operator()(int a, int b) const { return a > b; }
};
static_assert(std::min(1, 2, Greater()) == 2 && std::max(1, 2, Greater()) == 1);
static_assert(std::clamp(9, 3, 1, Greater()) == 3);

static_assert(std::is_same_v<std::make_index_sequence<5>, std::index_sequence<0, 1, 2, 3, 4>>);
static_assert(std::make_index_sequence<0>::size() == 0 && std::make_index_sequence<999>::size() == 999);
static_assert(std::make_pair(1, 2) < std::make_pair(1, 3) && std::make_pair(2, 0) >= std::make_pair(1, 3));
static_assert(sizeof(std::array<short, 3>) == 6 && std::is_trivially_copy_constructible_v<std::pair<int, float>>);

constexpr bool arrays_work() {
    std::array a = {1, 2, 3};
    std::array<int, 3> b = {};
    b.fill(7);
    a.swap(b);
    std::swap(b.front(), b.back());
    auto [old, count] = std::make_pair(std::exchange(std::get<1>(b), 5), b.size());
    int sum = 0;
    for (int x : a) sum += x;
    return sum == 21 && old == 2 && count == 3 && b == std::array<int, 3>{3, 5, 1} && a != b;
}
static_assert(arrays_work());

static_assert(std::min(int64_t(3), ptrdiff_t(2)) == 2 && std::max(uint64_t(3), sizeof(short)) == 3);
static_assert(std::minus<int>()(5, 2) == 3 && std::divides<>()(7, 2.0) == 3.5 && std::negate<>()(1) == -1);
static_assert(std::max(1, 2, std::greater<int>()) == 1 && std::less_equal<>()(2, 2L));
