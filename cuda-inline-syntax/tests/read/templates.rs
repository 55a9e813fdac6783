use cuda_inline_syntax::{Argument, Input, Scalar, TemplateParameterKind, Type, Unit};

use crate::nvrtc::confirm;
use crate::support::{input, read, record, signatures, types};

fn instantiate(text: &str, instances: &[&str]) -> Unit {
    cuda_inline_syntax::read(&Input {
        instances: instances.iter().map(|text| text.to_string()).collect(),
        ..input(text)
    })
}

fn instances(unit: &Unit) -> Vec<String> {
    let described = unit.instances.iter().map(|instance| match instance {
        Ok(instance) => format!(
            "{}({})",
            instance.spelling,
            types(unit, &instance.parameters)
        ),
        Err(why) => why.clone(),
    });
    described.collect()
}

pub const TEMPLATES: &str = "
enum class Mode { Fast, Exact };
template <class T, int N = 4> struct Vec { T lanes[N]; };
template <class T> struct Wide { using type = T; };
template <> struct Wide<float> { typedef double type; };
template <class T> struct Wide<T*> : Wide<T> {};
template <class T, int N> struct Wide<Vec<T, N>> { using type = Vec<typename Wide<T>::type, N * 2>; };
template <class T> using wide_t = typename Wide<T>::type;
template <class T> struct View { T* data; struct Cursor { T* at; }; };
template <int N> struct Log { static constexpr int value = 1 + Log<N / 2>::value; };
template <> struct Log<1> { enum { value = 0 }; };
template <class T> struct is_small : std::bool_constant<(sizeof(T) < 4)> {};

template <class T, int N, Mode M = Mode::Exact, bool B = false, class = std::enable_if_t<(N > 0)>>
__global__ void general(const T* in, Vec<T, N> v, wide_t<T>* out) {}
template <class T> __global__ void chosen(std::conditional_t<is_small<T>::value, int, T> x,
    View<const T> view, typename View<T>::Cursor cursor, Vec<char, Log<64>::value> bytes) {}
template <class... Ts> __global__ void pack(int n, const Ts*... each) {}
template <class T> __global__ void step(T*) {}
template <class T> __global__ void step(T*, int) {}
template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0> __global__ void kind(T) {}
template <class T, std::enable_if_t<!std::is_integral_v<T>, int> = 0> __global__ void kind(T*) {}
__device__ float twice(float x) { return 2 * x; }
template <float (*F)(float), template <class> class W> __global__ void apply(float* x) { *x = F(*x); }
";

#[test]
fn a_template_is_described_by_its_parameters() {
    let unit = read(TEMPLATES);
    assert_eq!(
        signatures(&unit)[0],
        "general($0 const*, ::Vec<$0, $1>, typename ::Wide<$0>::type*)"
    );
    let kinds: Vec<_> = unit.kernels[0]
        .template
        .iter()
        .flatten()
        .map(|parameter| parameter.kind.clone())
        .collect();
    let value = TemplateParameterKind::Value;
    assert_eq!(
        kinds,
        [
            TemplateParameterKind::Type,
            value(Type::Scalar(Scalar::Int)),
            value(Type::Enum(0)),
            value(Type::Scalar(Scalar::Bool))
        ]
    );
    let vec = &unit.records[record(&unit, "Vec")];
    assert_eq!(
        vec.plain_fields.as_ref().unwrap()[0].ty,
        Type::Array(
            Box::new(Type::Parameter(0)),
            Box::new(Argument::Parameter(1))
        )
    );
    assert_eq!(unit.records[record(&unit, "Wide")].plain_fields, None);
}

#[test]
fn instances_resolve_dependent_types() {
    let unit = instantiate(
        TEMPLATES,
        &[
            "general<float, 2 + 1>",
            "general<Vec<float*>, 1, Mode::Fast, 1>",
            "chosen<short>",
            "pack<int, float>",
            "step<int>(int*, int)",
            "step(double*)",
            "kind<float>",
            "apply<twice, View>",
        ],
    );
    assert_eq!(
        instances(&unit),
        [
            "::general<float, 3, static_cast<::Mode>(1), false>(float const*, ::Vec<float, 3>, double*)",
            "::general<Vec<float*>, 1, Mode::Fast, 1>(::Vec<float*, 4> const*, ::Vec<::Vec<float*, 4>, 1>, ::Vec<double, 8>*)",
            "::chosen<short>(int, ::View<short const>, ::View<short>::Cursor, ::Vec<char, 6>)",
            "::pack<int, float>(int, int const*, float const*)",
            "::step<int>(int*, int)",
            "::step<double>(double*)",
            "::kind<float>(float*)",
            "::apply<twice, View>(float*)",
        ]
    );
    confirm(&unit);
}

#[test]
fn a_wrong_instance_says_what_is_wrong() {
    let unit = instantiate(
        TEMPLATES,
        &[
            "absent<int>",
            "step<int>",
            "general<float>",
            "general<1, 1>",
            "pack<int>(float)",
            "step<int> x",
        ],
    );
    let reasons = [
        "there is no kernel `absent`",
        "ambiguous",
        "argument is missing",
        "takes a type",
        "the kernel takes `(int, int const*)`",
        "write an instance as",
    ];
    for (message, reason) in instances(&unit).iter().zip(reasons) {
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
fn specialisations_belong_to_their_kernel() {
    let unit = instantiate(
        "template <class T, int N = 8> __global__ void k(T*);
         template <class T, int N> __global__ void k(T*) {}
         template <> __global__ void k<float, 8>(float*) {}
         template __global__ void k<int, 8>(int*);
         template <class T> __global__ void only_special(T);
         template <> __global__ void only_special<int>(int) {}",
        &["k<float>", "only_special<int>"],
    );
    assert_eq!(signatures(&unit), ["k($0*)", "only_special($0)"]);
    assert_eq!(unit.kernels[0].chunks.len(), 3);
    assert_eq!(instances(&unit)[0], "::k<float, 8>(float*)");
    assert!(!unit.files[0].text.contains("k<int, 8>"));
    confirm(&unit);
}

#[test]
fn one_of_many_specialisations_is_found() {
    let many: String = (0..40)
        .map(|n| format!("template <> struct Pick<{n}> {{ using type = char[{n} + 1]; }};\n"))
        .collect();
    let unit = read(&format!(
        "template <int N, class T = int> struct Pick {{ using type = T; }}; {many}
         template <int N> struct Pick<N, float> {{ using type = double; }};
         __global__ void k(Pick<6 * 6>::type*, Pick<40>::type, Pick<1, float>::type) {{}}"
    ));
    assert_eq!(
        signatures(&unit),
        ["k(::__cuda_inline::__array<char, 37>*, int, double)"]
    );
    confirm(&unit);
}

#[test]
fn templates_that_differ_only_in_constraints_are_one_kernel() {
    let unit = instantiate(
        "template <class T, int N> __global__ std::enable_if_t<(N > 0)> k(T*) {}
         template <class T, int N> __global__ std::enable_if_t<(N == 0)> k(T*) {}",
        &["k<int, 0>", "k<int, 1>"],
    );
    assert_eq!(signatures(&unit), ["k($0*)"]);
    assert_eq!(unit.kernels[0].chunks.len(), 2);
    assert_eq!(instances(&unit), ["::k<int, 0>(int*)", "::k<int, 1>(int*)"]);
    confirm(&unit);
}

#[test]
fn a_comparison_in_a_template_head_opens_no_arguments() {
    let unit =
        read("template <int N, std::enable_if_t<N < 4, int> = 0> __global__ void k(float* x) {}");
    assert_eq!(signatures(&unit), ["k(float*)"]);
    assert_eq!(unit.kernels[0].template.as_ref().unwrap().len(), 1);
}
