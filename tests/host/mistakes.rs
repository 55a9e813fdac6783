#[test]
#[cfg_attr(cross_built, ignore = "needs the target's own cargo")]
fn each_is_one_clear_error() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
