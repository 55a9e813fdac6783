#[test]
#[cfg_attr(
    any(windows, cross_built),
    ignore = "the expected messages are those of a native build on Linux"
)]
fn each_is_one_clear_error() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
