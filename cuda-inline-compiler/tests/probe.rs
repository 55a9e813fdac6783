//! The probes, against real NVRTC.

use cuda_inline_compiler::probe::{self, Parameter, Pointee};
use cuda_inline_compiler::{Arch, Artifact, Goal, Request, compile};

const TYPES: &str = "
    #include <array>
    #include <cmath>
    #include <cuda_fp16.h>
    struct Incomplete;
    typedef struct { int a; } Plain;
    struct alignas(32) Wide { char c; };
    namespace { struct Hidden {}; }
    namespace ns {
    enum Mode { A, B };
    template <class T, int N> struct Foo { T a[N]; struct Inner {}; };
    template <Mode, bool, char, class...> struct Mixed {};
    inline namespace v1 { struct Versioned {}; }
    }
";

fn ask(source: &str, names: Vec<String>, goal: Goal) -> Artifact {
    let source = [probe::PRELUDE, TYPES, source, "\n", probe::PRELUDE].concat();
    let mut request = Request::new("probe", Arch::of_device(8, 0), source);
    request.names = names;
    request.goal = goal;
    compile(&request).unwrap()
}

fn signature(source: &str, kernel: &str) -> Vec<Parameter> {
    let names = vec![probe::signature_expression(kernel)];
    probe::signature(&ask(source, names, Goal::Syntax).lowered[0]).unwrap()
}

fn signature_of(types: &[&str]) -> Vec<Parameter> {
    signature(
        &format!("__global__ void k({}) {{}}", types.join(", ")),
        "k",
    )
}

#[test]
fn values_come_back() {
    let cases = [
        ("sizeof(ns::Foo<double, 3>)", 24),
        ("0", 0),
        ("64 >> 2 > 1 ? ns::B : 7", 1),
        ("-1", u64::MAX),
    ];
    let names = cases.iter().map(|(cpp, _)| probe::value_expression(cpp));
    let artifact = ask("", names.collect(), Goal::Syntax);
    let values: Vec<_> = artifact.lowered.iter().map(|it| probe::value(it)).collect();
    assert_eq!(values, cases.map(|(_, value)| Some(value)));
}

#[test]
fn types_are_spelled_as_written() {
    // Repeated parts, and more than 36 of them, exercise the back references.
    let types = [
        "unsigned long",
        "signed char",
        "float const*",
        "void*",
        "ns::Foo<float, 4>",
        "ns::Foo<float, 4>*",
        "ns::Foo<float const*, 2>",
        "ns::Foo<ns::Foo<float, 4>, 1>::Inner",
        "ns::Mixed<(ns::Mode)1, true, (char)3, int, Plain>",
        "ns::Mixed<(ns::Mode)0, false, (char)0>",
        "ns::v1::Versioned",
        "std::array<__half, 2>",
        "std::array<__half2, 2> const*",
        "float (*)[3]",
        "int const (*)[2][3]",
        "int (*)(int, Plain&)",
        "void (*)()",
        "int volatile* const*",
        "int const volatile*",
        "float* __restrict__*",
        "int Plain::*",
        "decltype(nullptr)",
        "Wide**",
        "Wide*",
        "Wide",
        "float const*",
    ];
    let spellings: Vec<_> = signature_of(&types)
        .into_iter()
        .map(|it| it.spelling)
        .collect();
    assert_eq!(spellings, types);
}

#[test]
fn aliases_and_outer_qualifiers_are_resolved() {
    let types = [
        "const float* __restrict__ const",
        "float[]",
        "Hidden",
        "const __grid_constant__ Plain p",
    ];
    let spellings: Vec<_> = signature_of(&types)
        .into_iter()
        .map(|it| it.spelling)
        .collect();
    assert_eq!(
        spellings,
        [
            "float const*",
            "float*",
            "(anonymous namespace)::Hidden",
            "Plain"
        ]
    );
    assert_eq!(signature_of(&[]), []);
}

fn pointee(spelling: &str, is_const: bool, size: Option<u64>) -> Option<Pointee> {
    Some(Pointee {
        spelling: spelling.to_owned(),
        is_const,
        size,
    })
}

#[test]
fn layouts_and_pointees_are_reported() {
    let cases = [
        ("short", 2, 2, None),
        ("Wide", 32, 32, None),
        ("float3", 12, 4, None),
        ("const float*", 8, 8, pointee("float", true, Some(4))),
        ("volatile Wide*", 8, 8, pointee("Wide", false, Some(32))),
        ("const void*", 8, 8, pointee("void", true, None)),
        ("Incomplete*", 8, 8, pointee("Incomplete", false, None)),
        ("const int**", 8, 8, pointee("int const*", false, Some(8))),
        ("const int (*)[3]", 8, 8, pointee("int[3]", true, Some(12))),
        ("int (*)(int)", 8, 8, pointee("int(int)", false, None)),
    ];
    let parameters = signature_of(&cases.each_ref().map(|case| case.0));
    assert_eq!(parameters.len(), cases.len());
    for (parameter, (ty, size, align, pointee)) in parameters.into_iter().zip(cases) {
        assert_eq!(
            (parameter.size, parameter.align, parameter.pointee),
            (size, align, pointee),
            "{ty}"
        );
    }
}

#[test]
fn an_unreadable_type_keeps_its_layout() {
    let source = "
        __device__ void f() {}
        template <void (*)()> struct Calls { double d[2]; };
        __global__ void k(int, Calls<&f>, const short*) {}";
    let parameters = signature(source, "k");
    assert_eq!(parameters[0].spelling, "int");
    assert_eq!(
        (parameters[1].spelling.as_str(), parameters[1].size),
        (probe::UNREADABLE, 16)
    );
    assert_eq!(
        parameters[2].pointee,
        pointee(probe::UNREADABLE, true, Some(2))
    );
}

#[test]
fn kernels_of_every_kind_are_named_and_compiled() {
    let source = r#"
        __global__ void norm(float*) {}
        __global__ void max(int*, int) {}
        __global__ void exp() {}
        static __global__ void local(int) {}
        namespace { __global__ void hidden(Hidden) {} }
        extern "C" __global__ void plain_c(int) {}
        namespace ns { template <class T, int N> __global__ void fill(T*, Foo<T, 2>, const T) {} }
        template <class... T> __global__ void pack(T...) {}
    "#;
    let cases = [
        ("norm", "norm(float*)"),
        ("::max", "max(int*, int)"),
        ("exp", "exp()"),
        ("local", "local(int)"),
        (
            "hidden",
            "(anonymous namespace)::hidden((anonymous namespace)::Hidden)",
        ),
        ("plain_c", "plain_c"),
        (
            "ns::fill<float, -4>",
            "ns::fill<float, -4>(float*, ns::Foo<float, 2>, float)",
        ),
        ("pack<int, char*>", "pack<int, char*>(int, char*)"),
    ];
    let names = cases.iter().map(|(name, _)| probe::kernel_expression(name));
    let artifact = ask(source, names.collect(), Goal::Ptx);
    for (symbol, (_, expected)) in artifact.lowered.iter().zip(cases) {
        assert!(
            artifact.ptx.contains(&format!(".entry {symbol}(")),
            "{symbol}"
        );
        assert_eq!(probe::demangle(symbol).as_ref().unwrap_or(symbol), expected);
        assert_eq!(
            (probe::value(symbol), probe::signature(symbol)),
            (None, None)
        );
    }
    assert!(
        !artifact.ptx.contains("__cuda_inline"),
        "an unused probe made code"
    );
    assert_eq!(signature(source, "norm")[0].spelling, "float*");
    assert_eq!(signature(source, "ns::fill<double, 1>")[1].size, 16);
}

#[test]
fn other_symbols_are_read_or_shortened() {
    for (symbol, expected) in [
        ("_ZN2ns5tableE", Some("ns::table")),
        ("_ZL5tablei", Some("table(int)")),
        ("_ZNK1A3getEv", Some("A::get()")),
        ("_Z1fiDTfp_E", Some("f(int, ...)")),
        ("_Z1fS_", Some("f(...)")),
        ("_Z99short", None),
        ("_Z1é", None),
        ("_Z", None),
    ] {
        assert_eq!(probe::demangle(symbol).as_deref(), expected, "{symbol}");
    }
}

#[test]
fn runaway_symbols_are_cut_short() {
    for opening in ["P", "1aI", "F"] {
        let deep = format!("_Z1f{}", opening.repeat(100_000));
        assert_eq!(probe::demangle(&deep).unwrap(), "f(...)");
    }
    assert_eq!(
        probe::demangle(&format!("_Z1fI{}", "J".repeat(100_000))),
        None
    );

    // Each parameter is a template over two copies of the one before.
    let doubling: String = ('0'..='9')
        .chain('A'..='Z')
        .map(|n| format!("S_IS{n}_S{n}_E"))
        .collect();
    let text = probe::demangle(&format!("_Z1f1aIiE{doubling}")).unwrap();
    assert!(text.starts_with("f(a<int>, a<a<int>, a<int>>, ") && text.ends_with(", ...)"));
}

#[test]
fn damaged_names_never_panic_or_invent_a_parameter() {
    let source = "__global__ void k(ns::Foo<float, 4>*, int (*)(Plain), const Wide*) {}";
    let names = vec![probe::signature_expression("k")];
    let name = ask(source, names, Goal::Syntax).lowered.remove(0);
    for at in 0..name.len() {
        let (before, after) = (&name[..at], &name[at + 1..]);
        for damage in ["", "é", "E", "S", "I", "N", "99999999999999999999999"] {
            for damaged in [[before, damage].concat(), [before, damage, after].concat()] {
                probe::demangle(&damaged);
                assert!(
                    probe::signature(&damaged).is_none_or(|it| it.len() <= 3),
                    "{damaged}"
                );
            }
        }
    }
}
