use cuda_inline_compiler::{Arch, Toolkit};
use cuda_inline_model::chips::FIRST_WITH_FAMILIES;

use crate::nvrtc::{self, confirm_slices};
use crate::support::{read, read_file, signatures};

fn guard(directives: &str) -> Option<(String, String)> {
    let unit = read(&format!("{directives}\n__global__ void k() {{}}\n#endif"));
    assert_eq!(unit.errors, []);
    unit.kernels[0]
        .guard
        .clone()
        .map(|guard| (guard.condition, guard.example_arch))
}

#[test]
fn a_guard_says_where_a_kernel_exists() {
    for (directives, condition, arch) in [
        ("#if __CUDA_ARCH__ >= 800", "__CUDA_ARCH__ >= 800", "sm_90"),
        (
            "#if __CUDA_ARCH__ >= 800\n#else",
            "__CUDA_ARCH__ < 800",
            "sm_75",
        ),
        ("#if __CUDA_ARCH__ > 900", "__CUDA_ARCH__ >= 1000", "sm_100"),
        (
            "#if __CUDA_ARCH__ >= 530\n#define HALF\n#endif\n#ifdef HALF",
            "__CUDA_ARCH__ >= 530",
            "sm_90",
        ),
        (
            "#ifdef __CUDA_ARCH_FEAT_SM90_ALL",
            "defined(__CUDA_ARCH_FEAT_SM90_ALL)",
            "sm_90a",
        ),
        (
            "#if __CUDACC_VER_MAJOR__ >= 13",
            "CUDA_VERSION >= 13000",
            "sm_90",
        ),
        (
            "#if CUDART_VERSION >= 12040 && __CUDA_ARCH__ >= 890",
            "__CUDA_ARCH__ >= 890 && CUDA_VERSION >= 12040",
            "sm_90",
        ),
        (
            "#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ >= 900",
            "(__CUDA_ARCH__ >= 800 && __CUDA_ARCH__ < 860) || __CUDA_ARCH__ >= 900",
            "sm_90",
        ),
        (
            "#if __CUDA_ARCH__ < 700\n#error too old\n#endif\n#if 1",
            "__CUDA_ARCH__ >= 700",
            "sm_90",
        ),
    ] {
        assert_eq!(
            guard(directives),
            Some((condition.into(), arch.into())),
            "{directives}"
        );
    }
    assert_eq!(
        guard("#if defined(__CUDA_ARCH__) && CUDA_VERSION >= 11000"),
        None
    );
}

/// Conditions that tell targets apart in each way that a text can.
fn conditions(numbers: &[u32]) -> Vec<String> {
    let (specific, family) = ("__CUDA_ARCH_SPECIFIC__", "__CUDA_ARCH_FAMILY_SPECIFIC__");
    let mut conditions = vec![
        format!("defined({specific})"),
        format!("defined({family})"),
        format!("defined({family}) && !defined({specific})"),
        format!("__CUDA_ARCH__ / 100 == 10 && defined({family})"),
    ];
    for number in numbers {
        let values = ["__CUDA_ARCH__", specific, family].map(|it| format!("{it} == {number}0"));
        conditions.extend(values);
        conditions.push(format!("defined(__CUDA_ARCH_FEAT_SM{number}_ALL)"));
    }
    let negated = Vec::from_iter(conditions.iter().map(|it| format!("!({it})")));
    [conditions, negated].concat()
}

#[test]
fn guards_agree_with_nvrtc_on_every_target_that_it_has() {
    let toolkit = Toolkit::choose(Arch::portable(90), None).unwrap();
    let numbers = toolkit.architectures().unwrap();
    let mut source = String::new();
    for condition in conditions(&numbers) {
        let unit = read(&format!(
            "#if {condition}\n__global__ void k() {{}}\n#endif"
        ));
        let ours = unit.kernels.first().map_or("0", |kernel| {
            kernel.guard.as_ref().map_or("1", |it| &it.condition)
        });
        source += &format!(
            "#if !({condition}) != !({ours})\nstatic_assert(false, \"{condition} is not {ours}\");\n#endif\n"
        );
    }
    let names = numbers
        .iter()
        .flat_map(|it| ["", "a", "f"].map(|end| format!("sm_{it}{end}")));
    let archs = names.filter_map(|name| name.parse::<Arch>().ok());
    for arch in archs.filter(|it| !it.is_family() || toolkit.version() >= FIRST_WITH_FAMILIES) {
        let mut request = nvrtc::request(&read(""), None, &arch.to_string());
        request.source += &source;
        nvrtc::run(&request).unwrap_or_else(|log| panic!("for {arch}: {log}"));
    }
}

#[test]
fn a_kernel_in_both_branches_is_one_kernel() {
    let unit = read(
        "#if __CUDA_ARCH__ >= 800\n__global__ void k(int) {}\n#else\n__global__ void k(int) {}\n#endif",
    );
    assert_eq!(signatures(&unit), ["k(int)"]);
    assert_eq!(unit.kernels[0].guard, None);
    confirm_slices(&unit, "sm_75", &[]);
    confirm_slices(&unit, "sm_90", &[]);
}

#[test]
fn the_signature_is_that_of_sm_90() {
    let unit = read(
        "#if __CUDA_ARCH__ < 800\n__global__ void k(float) {}\n#else\n__global__ void k(double) {}\n#endif",
    );
    assert_eq!(signatures(&unit), ["k(double)"]);
    assert_eq!(
        unit.kernels[0].guard.as_ref().unwrap().condition,
        "__CUDA_ARCH__ >= 800"
    );
}

#[test]
fn an_error_on_every_target_is_an_error() {
    let unit = read(
        "#if __CUDA_ARCH__ < 800\n#error old\n#else\n#error don't\n#endif\n__global__ void k() {}",
    );
    assert_eq!(
        unit.errors
            .iter()
            .map(|error| (&*error.message, error.position.line))
            .collect::<Vec<_>>(),
        [("#error don't", 4)]
    );
    assert_eq!(signatures(&unit), ["k()"]);
}

#[test]
fn a_slice_compiles_for_any_gpu_and_any_define() {
    let unit = read_file(
        "#ifndef TILE\n#define TILE 32\n#endif\n#ifndef OP\n#define OP relu\n#endif
         #define CAT_(a, b) a##b\n#define CAT(a, b) CAT_(a, b)\n#define PATH(x) path_##x()
         __device__ int old_gpu() { return 1; }
         __device__ int big_tile() { return 2; }
         __device__ int through_macro() { return 3; }
         __device__ int from_other_definition() { return 4; }
         __device__ int tile_32() { return 5; } __device__ int tile_64() { return 6; }
         __device__ int path_old() { return 7; } __device__ int path_new() { return 8; }
         __device__ int relu() { return 9; } __device__ int gelu() { return 10; }
         #if TILE > 32\n#define PICK through_macro()\n__device__ int sized() { return from_other_definition(); }
         #else\n#define PICK 0\n__device__ int sized() { return 0; }\n#endif
         __global__ void k(int* out) {
         #if __CUDA_ARCH__ < 800\n *out = old_gpu() + PATH(old);\n#else\n *out = PATH(new);\n#endif
         #if TILE > 32\n *out += big_tile();\n#endif
           *out += PICK + sized() + CAT(tile_, TILE)();
         }
         __global__ void activate(int* out) { *out = OP(); }",
    );
    confirm_slices(&unit, "sm_90", &[]);
    confirm_slices(&unit, "sm_75", &["-DTILE=64", "-DOP=gelu"]);
    let text = &nvrtc::request(&unit, Some(&unit.kernels[0].chunks), "sm_90").headers[1].text;
    assert!(
        !text.contains("gelu") && !text.contains("activate"),
        "{text}"
    );
}
