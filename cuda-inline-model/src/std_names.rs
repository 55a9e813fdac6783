//! The parts of `std` that have no stand-in of ours.

use crate::Abi;
use crate::words::listed;

/// What is taken from libcu++, by header. Its other names work with its own `pair` and
/// `true_type`, or have another order of arithmetic than the host's library.
#[rustfmt::skip]
const BORROWED: &[(&str, &str)] = &[
    ("bit", "bit_cast bit_ceil bit_floor bit_width byteswap countl_one countl_zero countr_one \
        countr_zero endian has_single_bit popcount rotl rotr"),
    ("concepts", "assignable_from constructible_from convertible_to copy_constructible copyable \
        default_initializable derived_from destructible equality_comparable floating_point \
        integral invocable movable move_constructible predicate regular same_as semiregular \
        signed_integral totally_ordered unsigned_integral"),
    ("iterator", "advance bidirectional_iterator_tag distance forward_iterator_tag \
        input_iterator_tag next output_iterator_tag prev random_access_iterator_tag"),
    ("numeric", "accumulate gcd inner_product iota lcm midpoint partial_sum"),
    ("optional", "make_optional nullopt nullopt_t optional"),
    ("ratio", "ratio ratio_add ratio_divide ratio_multiply ratio_subtract atto femto pico nano \
        micro milli centi deci deca hecto kilo mega giga tera peta exa"),
    ("span", "dynamic_extent span"),
    ("tuple", "apply forward_as_tuple ignore make_from_tuple make_tuple tie tuple tuple_cat"),
    ("type_traits", "is_constant_evaluated"),
];

/// A class of libstdc++ that device code cannot use, but may find as a field or a base.
#[derive(Clone, Copy, Debug)]
pub struct HostClass {
    /// Its size, in pointers.
    pub words: u32,
    /// How many template arguments it can have before one changes its size.
    pub most_arguments: usize,
    /// Whether it can be copied, and not only moved.
    pub is_copyable: bool,
}

#[rustfmt::skip]
const HOST_CLASSES: &[(&str, u32, usize)] = &[
    ("unique_ptr", 1, 1),
    ("shared_ptr weak_ptr enable_shared_from_this", 2, 1),
    ("vector list", 3, 1),
    ("string wstring function", 4, 1),
    ("set multiset", 6, 1),
    ("map multimap", 6, 2),
    ("unordered_set", 7, 1),
    ("unordered_map", 7, 2),
];

/// The standard header of `std::name`, if that is taken from `<cuda/std/…>`.
pub fn borrowed_from(name: &str) -> Option<&'static str> {
    Some(BORROWED.iter().find(|it| listed(it.1, name))?.0)
}

/// The header of ours that declares a borrowed name in `std`. Each has its own, since an older
/// toolkit lacks some of them.
pub fn borrowing_header(name: &str) -> String {
    format!("cuda-inline-std/{name}")
}

/// The layout of `std::name`, where the host's library is libstdc++.
pub fn host_class(name: &str, abi: Abi) -> Option<HostClass> {
    let &(_, words, most_arguments) = HOST_CLASSES.iter().find(|it| listed(it.0, name))?;
    abi.is_linux().then_some(HostClass {
        words,
        most_arguments,
        is_copyable: name != "unique_ptr",
    })
}
