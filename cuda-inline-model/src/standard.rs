//! The editions of C++, and the macros that tell them apart.

use crate::macros::Macro;

/// An edition of C++.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Standard {
    Cpp03,
    Cpp11,
    Cpp14,
    #[default]
    Cpp17,
    Cpp20,
    Cpp23,
}

/// Each edition with its name, its `__cplusplus`, and the `__cpp_…` macros that it adds or raises.
#[rustfmt::skip]
const EDITIONS: [(Standard, &str, u32, &str); 6] = [
    (Standard::Cpp03, "c++03", 199711,
        "binary_literals=201304 exceptions=199711 hex_float=201603 rtti=199711 \
         runtime_arrays=198712 threadsafe_static_init=200806"),
    (Standard::Cpp11, "c++11", 201103,
        "alias_templates=200704 attributes=200809 constexpr=200704 decltype=200707 \
         delegating_constructors=200604 inheriting_constructors=201511 initializer_lists=200806 \
         lambdas=200907 nsdmi=200809 range_based_for=200907 raw_strings=200710 \
         ref_qualifiers=200710 rvalue_reference=200610 rvalue_references=200610 \
         static_assert=200410 unicode_characters=200704 unicode_literals=200710 \
         user_defined_literals=200809 variadic_templates=200704"),
    (Standard::Cpp14, "c++14", 201402,
        "aggregate_nsdmi=201304 constexpr=201304 decltype_auto=201304 digit_separators=201309 \
         generic_lambdas=201304 init_captures=201304 return_type_deduction=201304 \
         sized_deallocation=201309 variable_templates=201304 lib_exchange_function=201304 \
         lib_integer_sequence=201304 lib_integral_constant_callable=201304 lib_is_final=201402 \
         lib_is_null_pointer=201309 lib_transformation_trait_aliases=201304"),
    (Standard::Cpp17, "c++17", 201703,
        "aggregate_bases=201603 aligned_new=201606 capture_star_this=201603 constexpr=201603 \
         deduction_guides=201703 enumerator_attributes=201411 fold_expressions=201603 \
         guaranteed_copy_elision=201606 if_constexpr=201606 inline_variables=201606 \
         namespace_attributes=201411 nested_namespace_definitions=201411 \
         noexcept_function_type=201510 nontype_template_args=201411 \
         nontype_template_parameter_auto=201606 range_based_for=201603 static_assert=201411 \
         structured_bindings=201606 template_auto=201606 template_template_args=201611 \
         unicode_characters=201411 variadic_using=201611 lib_as_const=201510 \
         lib_bool_constant=201505 lib_is_invocable=201703 lib_logical_traits=201510 \
         lib_type_trait_variable_templates=201510 lib_void_t=201411"),
    (Standard::Cpp20, "c++20", 202002,
        "aggregate_paren_init=201902 char8_t=201811 concepts=202002 conditional_explicit=201806 \
         consteval=201811 constexpr=202002 constexpr_dynamic_alloc=201907 \
         constexpr_in_decltype=201711 constinit=201907 deduction_guides=201907 \
         designated_initializers=201707 generic_lambdas=201707 impl_coroutine=201902 \
         impl_destroying_delete=201806 impl_three_way_comparison=201907 init_captures=201803 \
         nontype_template_args=201911 nontype_template_parameter_class=201806 using_enum=201907 \
         lib_remove_cvref=201711 lib_type_identity=201806"),
    (Standard::Cpp23, "c++23", 202302, ""),
];

/// The other macros that come with an edition.
const OTHER_MACROS: [(Standard, &str); 2] = [
    (Standard::Cpp17, "__STDCPP_DEFAULT_NEW_ALIGNMENT__ 16"),
    (Standard::Cpp20, "__CHAR8_TYPE__ unsigned char"),
];

impl Standard {
    /// The edition that `-std=` names.
    pub(crate) fn named(name: &str) -> Option<Standard> {
        EDITIONS.iter().find(|it| it.1 == name).map(|it| it.0)
    }

    /// Its name for `-std=`.
    pub fn name(self) -> &'static str {
        EDITIONS[self as usize].1
    }

    /// The value of `__cplusplus`.
    pub fn date(self) -> u32 {
        EDITIONS[self as usize].2
    }

    /// The macros for its features. Of two with one name, the later holds.
    pub(crate) fn feature_macros(self) -> impl Iterator<Item = Macro> {
        let editions = EDITIONS[..=self as usize].iter();
        let features = editions.flat_map(|it| it.3.split_whitespace());
        let others = OTHER_MACROS.iter().filter(move |it| it.0 <= self);
        let features = features.map(|it| format!("__cpp_{}L", it.replace('=', " ")));
        features
            .chain(others.map(|it| it.1.to_owned()))
            .map(Macro::new)
    }
}
