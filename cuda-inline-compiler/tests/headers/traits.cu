// libcu++ is an independent implementation of the same standard, and so the oracle.
#include <cuda/std/limits>
#include <cuda/std/type_traits>

#define VALUE(trait) static_assert(std::trait##_v<T> == cuda::std::trait<T>::value)
#define RELATION(trait) static_assert(std::trait##_v<T, U> == cuda::std::trait<T, U>::value)
#define TYPE(trait) static_assert(cuda::std::is_same_v<std::trait##_t<T>, cuda::std::trait##_t<T>>)
#define LIMIT(member) static_assert(std::numeric_limits<T>::member == cuda::std::numeric_limits<T>::member)

template <class T, class U> constexpr bool relations() {
    RELATION(is_same); RELATION(is_base_of); RELATION(is_convertible); RELATION(is_assignable);
    RELATION(is_constructible);
    return true;
}

struct Base {};
struct Derived : Base { Derived(int) {} Derived(const Derived&) = delete; ~Derived() {} int x; };
union Union { int i; float f; };
enum class Small : unsigned char {};

template <class T> constexpr bool traits() {
    VALUE(is_void); VALUE(is_null_pointer); VALUE(is_integral); VALUE(is_floating_point);
    VALUE(is_arithmetic); VALUE(is_fundamental); VALUE(is_array); VALUE(is_pointer);
    VALUE(is_member_pointer); VALUE(is_reference); VALUE(is_lvalue_reference);
    VALUE(is_rvalue_reference); VALUE(is_function); VALUE(is_object); VALUE(is_scalar);
    VALUE(is_enum); VALUE(is_class); VALUE(is_union); VALUE(is_empty); VALUE(is_trivial);
    VALUE(is_standard_layout); VALUE(is_trivially_copyable); VALUE(is_destructible);
    VALUE(is_trivially_destructible); VALUE(is_default_constructible); VALUE(is_copy_constructible);
    VALUE(is_move_constructible); VALUE(is_signed); VALUE(is_unsigned); VALUE(is_const);
    VALUE(is_volatile); VALUE(rank); VALUE(extent);
    TYPE(add_const); TYPE(add_cv); TYPE(add_lvalue_reference); TYPE(add_pointer);
    TYPE(add_rvalue_reference); TYPE(decay); TYPE(remove_all_extents); TYPE(remove_const);
    TYPE(remove_cv); TYPE(remove_cvref); TYPE(remove_extent); TYPE(remove_pointer);
    TYPE(remove_reference); TYPE(remove_volatile); TYPE(common_type);
    return relations<T, int>() && relations<T, Derived>();
}
template <class... T> constexpr bool all_traits = (traits<T>() && ...);
static_assert(all_traits<void, bool, char, const int, volatile unsigned, long long, float, const double,
                         int*, const int* const, int&, const int&, int&&, int[2][3], const char[4], int(int),
                         int Derived::*, decltype(nullptr), Base, Derived, Union, Small, float4>);

template <class T> constexpr bool limits() {
    LIMIT(min()); LIMIT(max()); LIMIT(lowest()); LIMIT(epsilon()); LIMIT(denorm_min());
#if CCCL_VERSION >= 2008000 // Before that, libcu++ has no constant for it.
    LIMIT(infinity());
#endif
    LIMIT(round_error()); LIMIT(digits); LIMIT(digits10); LIMIT(max_digits10); LIMIT(is_signed);
    LIMIT(is_integer); LIMIT(is_exact); LIMIT(is_modulo); LIMIT(has_infinity); LIMIT(has_quiet_NaN);
    LIMIT(min_exponent); LIMIT(max_exponent); LIMIT(min_exponent10); LIMIT(max_exponent10);
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
        TYPE(make_signed); TYPE(make_unsigned);
    }
    return true;
}
template <class... T> constexpr bool all_limits = (limits<T>() && ...);
static_assert(all_limits<bool, char, signed char, unsigned char, short, unsigned short, int, const unsigned, long,
                         unsigned long, long long, unsigned long long, float, double>);

static_assert(std::is_same_v<std::common_type_t<char, float, const long&>, float>);
static_assert(std::is_same_v<std::underlying_type_t<Small>, unsigned char>);
static_assert(std::is_same_v<std::invoke_result_t<long (*)(int), char>, long>);
static_assert(!std::is_invocable_v<long (*)(int), Base>);
static_assert(std::conjunction_v<> && !std::conjunction_v<std::true_type, std::false_type, void>);
static_assert(std::disjunction_v<std::false_type, std::true_type, void> && std::negation_v<std::false_type>);
