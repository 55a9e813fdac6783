use cuda_inline_syntax::limits::MAX_FILE_BYTES;
use cuda_inline_syntax::{Type, Unit};

use crate::support::{input, read, read_with, signatures};

#[track_caller]
fn assert_error(unit: &Unit, file: usize, line: u32, message: &str) {
    let [error] = &unit.errors[..] else {
        panic!("{:?}", unit.errors)
    };
    assert!(error.message.contains(message), "{}", error.message);
    assert_eq!(
        (error.position.file, error.position.line),
        (file, line),
        "{message}"
    );
}

#[test]
fn an_error_has_its_place_and_loses_no_earlier_kernel() {
    for (text, message) in [
        ("/* open", "this comment never ends"),
        ("auto s = R\"(open", "this raw string never ends"),
        ("#ifdef X", "this conditional never ends"),
        ("#endif", "has no `#if`"),
        ("#if 1 +\n#endif", "an operand is missing"),
        ("#if 1 / 0\n#endif", "divides by zero"),
        ("#ifdef\n#endif", "name is missing"),
        ("#define 1", "must start with its name"),
        ("#define F(a b) a", "a macro's parameters"),
        ("#include", "`#include` takes"),
        ("#include \"absent.h\"", "cannot find \"absent.h\""),
        ("int a\0;", "a NUL byte"),
        (&"(".repeat(100_000), "brackets nest more than 256 deep"),
        (&"namespace n {".repeat(100), "nest more than 64 deep"),
        (
            &("struct S {".repeat(100) + &"};".repeat(100)),
            "nest more than 64 deep",
        ),
        (
            &format!("#if {}1\n#endif", "!".repeat(100_000)),
            "nests more than 256 deep",
        ),
    ] {
        let unit = read(&format!("__global__ void k() {{}}\n{text}"));
        assert_error(&unit, 0, 2, message);
        assert_eq!(signatures(&unit), ["k()"]);
    }
}

#[test]
fn a_missing_file_lists_where_it_was_sought() {
    let unit = read_with(
        input("#include \"sub/k.cu\""),
        &[("sub/k.cu", "\n#include \"absent.h\"")],
    );
    assert_error(
        &unit,
        1,
        2,
        &format!(
            "looked in `{}`",
            unit.files[1]
                .path
                .as_ref()
                .unwrap()
                .parent()
                .unwrap()
                .display()
        ),
    );
}

#[test]
fn files_that_include_each_other_are_stopped() {
    let unit = read_with(
        input("#include \"a.h\""),
        &[("a.h", "#include \"a.h\"\n#include \"a.h\"")],
    );
    assert_error(&unit, 1, 1, "includes nest more than 200 deep");
}

#[test]
fn an_oversized_file_is_refused() {
    let unit = read_with(
        input("#include \"big.h\""),
        &[("big.h", vec![b' '; MAX_FILE_BYTES + 1])],
    );
    assert_error(&unit, 0, 1, "over the limit of 16 MiB");
}

#[test]
fn runaway_macros_are_stopped() {
    let doubling: String = (1..40)
        .map(|n| format!("#define M{n} M{0} M{0}\n", n - 1))
        .collect();
    assert_error(&read(&format!("{doubling}M39")), 0, 40, "past the limit");
    let nested = |depth: usize| "F(".repeat(depth) + "x" + &")".repeat(depth);
    assert_error(
        &read(&format!("#define F(x) x x\n{}", nested(40))),
        0,
        2,
        "past the limit",
    );
    assert_error(
        &read(&format!(
            "#define G(x) x##x\n#define F(x) G(x)\n{}",
            nested(60)
        )),
        0,
        3,
        "past the limit",
    );
    assert_error(
        &read(&format!("#define F(x) x\n{}", nested(300))),
        0,
        2,
        "macro calls nest more than 256 deep",
    );
    assert_error(
        &read("#define F(x) x\nF(1"),
        0,
        2,
        "the call of the macro `F` never ends",
    );
}

#[test]
fn a_runaway_type_is_unknown() {
    for declarations in [
        "template <int N> struct R { using type = typename R<N + 1>::type; }; using T = R<0>::type;".to_string(),
        "constexpr int f() { while (true) {} } using T = char[f()];".into(),
        "constexpr int f(int n) { return f(n + 1) + f(n + 2); } using T = char[f(0)];".into(),
        "struct A; struct B : A {}; struct A : B {}; using T = A::absent;".into(),
        format!("template <class, class> struct P; template <class X> using D = P<X, X>; using T = {}int{};", "D<".repeat(50), ">".repeat(50)),
        format!("using T = int{};", "*".repeat(100_000)),
        format!("using T = char[{}1];", "- ".repeat(100_000)),
        format!("using T = char[{}1{}];", "(".repeat(250), ")".repeat(250)),
    ] {
        let unit = read(&format!("{declarations} __global__ void k(T* x) {{}}"));
        let Type::Pointer(pointee, _) = &unit.kernels[0].parameters[0].ty else { panic!("{declarations:.100}") };
        assert!(format!("{pointee:?}").contains("Unknown"), "{declarations:.100}");
    }
}
