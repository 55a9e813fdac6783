//! Which shortcut each text gets. The nvcc judge has cases for what they compute.

use cuda_inline_model::block::{Block, Define, File, Plan};

use super::*;
use crate::Arch;
use crate::compile::Job;
use crate::dialect::Choices;
use crate::toolkit::Fit;

const CUB: &str = "#include <cub/cub.cuh>\n";

/// The first way to compile `source`, if it has a shortcut. `own` is the text of `/own.h`.
fn shortcut(source: &str, flags: &[&str], own: &str) -> Option<Arrangement> {
    let mut request = Request::new("test", Arch::of_device(9, 0), source);
    request.flags = flags.iter().map(|it| it.to_string()).collect();
    request.headers.push(Header::new("/own.h", own));
    let job = Job::plan(&request, None).unwrap();
    let adapted = Adapted::new(&request, &job.flags, &Choices::default(), &job.toolkit);
    Arrangement::shortcuts(&request, &adapted, &job.flags, &job.toolkit).next()
}

fn keeps(source: &str, header: &str) -> bool {
    shortcut(source, &[], "").is_none_or(|it| it.source.contains(header))
}

fn start(source: &str, flags: &[&str], own: &str) -> Option<[u8; 32]> {
    let source = format!("{source}\ncub::NullType x;");
    shortcut(&source, flags, own)?.start
}

#[test]
fn a_library_that_the_text_cannot_notice_is_left_out() {
    for text in [
        "int f(uint32_t half) { return INT_MAX - half; } // cub::",
        "namespace blocks = cub; int x;",
        "#define SUM cub::Sum\n#define CUB_CHECK(x) x\nint x;",
        "#if __CUDA_ARCH__ > 700 && !defined(TILE)\nint x;\n#endif",
        "#include <cuda_bf16.h>\n__half f(float x) { return __float2half(x); }",
        "#include <cooperative_groups.h>\nusing namespace cooperative_groups;",
    ] {
        assert!(!keeps(&format!("{CUB}{text}"), "cub/"), "{text}");
    }
    let all = "#include <cuda/barrier>\n#include \"curand_kernel.h\"\nint temperature;";
    assert!(!keeps(all, "barrier") && !keeps(all, "curand"));
}

#[test]
fn a_library_that_the_text_may_notice_stays() {
    for text in [
        "using namespace cub;",
        "namespace blocks = cub; blocks::NullType x;",
        "cuda::std::size_t x;",
        "#define A B\n#define B CUB_VERSION\nint x = A;",
        "#define JOIN(a, b) a##b\n#define VERSION CUB_VERSION\nint x = JOIN(VER, SION);",
        "#ifdef THRUST_VERSION\n#endif",
        "#define HAS defined(UINT32_MAX)\n#if HAS\n#endif",
        "#if defined(__CUDA_FP16_TYPES_EXIST__)\n#endif",
        "#define __CUDA_NO_HALF_OPERATORS__\n#include <cuda_fp16.h>",
        "#define NDEBUG",
        "#define CCCL_ENABLE_ASSERTIONS",
        "#define JOIN(a, b) a##b\n#if JOIN(CUB, _VERSION)\n#endif",
        "int x = __COUNTER__;",
        "int __float2half(double);",
        "#include <cuda_fp16.h>\nint __float2bfloat16(double);",
        "#include <cooperative_groups.h>\n#include <cuda_fp16.h>\nusing namespace cooperative_groups; half h;",
        "#include \"/elsewhere.h\"",
        "#define NAME <stdint.h>\n#include NAME",
        "#include <cub/misspelt.cuh>",
    ] {
        assert!(keeps(&format!("{CUB}{text}"), "cub/cub"), "{text}");
    }
}

#[test]
fn texts_that_begin_alike_share_their_start() {
    let plain = start(CUB, &[], "");
    assert!(plain.is_some());
    let guarded = format!("#ifndef _OWN_H\n#define _OWN_H\n#pragma once\n{CUB}int y;\n#endif");
    for (source, flags, own) in [
        (
            &*format!("{CUB}float f() {{ return INFINITY; }}"),
            &[][..],
            "",
        ),
        (CUB, &["-DN=3", "-Dtile=8", "-DTYPE=float"], ""),
        (CUB, &["-DCUDART_PI=3"], ""),
        (
            &format!("#ifndef TILE\n#define TILE 8\n#endif\n#include <stdint.h>\n{CUB}"),
            &[],
            "",
        ),
        ("#line 7 \"a.rs\"\n#include \"/own.h\"", &[], &guarded),
    ] {
        assert_eq!(start(source, flags, own), plain, "{source}");
    }
    assert_ne!(start(CUB, &["-std=c++20"], ""), plain);
    assert_ne!(
        start(&format!("#include <cuda_fp16.h>\n{CUB}"), &[], ""),
        plain
    );
}

#[test]
fn a_blocks_variants_differ_only_after_their_start() {
    let file = File {
        text: format!("{CUB}__global__ void k(cub::NullType*) {{}}"),
        ..File::default()
    };
    let block = Block {
        files: vec![file],
        ..Block::default()
    };
    let (name, value) = ("TILE".to_owned(), "8".to_owned());
    let plan = Plan {
        defines: vec![Define { name, value }],
        ..Plan::default()
    };
    let request = Request::of(&block, &plan, Arch::of_device(9, 0));
    let job = Job::plan(&request, None).unwrap();
    let adapted = Adapted::new(&request, &job.flags, &Choices::default(), &job.toolkit);
    let mut ways = Arrangement::shortcuts(&request, &adapted, &job.flags, &job.toolkit);
    let way = ways.next().unwrap();
    assert!(job.flags.list.iter().all(|it| way.defers(it)));
    let output = job.run_nvrtc(&way, Fit::Exact(request.arch)).unwrap();
    assert!(output.ptx.contains("TILE_8"), "{}", output.log);
}

#[test]
fn a_part_of_cub_shares_the_whole_unless_the_text_could_tell() {
    let is_widened = |text: &str| {
        let source = format!("#include <cub/block/block_scan.cuh>\n{text}");
        start(&source, &[], "") == start(CUB, &[], "")
    };
    assert!(is_widened("#include <cub/warp/warp_reduce.cuh>\nint x;"));
    for text in [
        "using namespace cub;",
        "namespace cub::detail {}",
        "using namespace cuda::std;",
        "#pragma pack(1)\n#include <cub/warp/warp_reduce.cuh>",
        "template <class T> void ThreadStore(T);",
        "#ifdef CUB_LOAD_ALL\n#endif",
    ] {
        assert!(!is_widened(text), "{text}");
    }
}

#[test]
fn nothing_is_read_ahead_of_what_could_bear_on_it() {
    for before in [
        "int x;",
        "#include \"/own.h\"",
        "#define NDEBUG",
        "#define CUB_WRAPPED_NAMESPACE mine",
        "#define float double",
        "#define warpSize 64",
        "#pragma pack(1)",
        "#define CUDART_PI 3\n#include <math_constants.h>",
        "#ifdef CU_COMPLEX_H_\n#define LATE\n#endif\n#include <cuComplex.h>",
        "#ifdef CUB_VERSION\n#define LATE\n#endif",
        "#if TILE\n#include <cuda_fp16.h>\n#endif",
        "#ifndef OWN_H\n#else\n#include <cuda_fp16.h>\n#endif",
    ] {
        assert_eq!(
            start(&format!("{before}\n{CUB}"), &[], "int y;"),
            None,
            "{before}"
        );
    }
    assert_eq!(start(CUB, &["-DCUB_SETTING=TILE", "-DTILE=1"], ""), None);
    let constants = format!("#include <math_constants.h>\n{CUB}");
    assert_eq!(start(&constants, &["-DCUDART_PI=3"], ""), None);
    assert!(start(&constants, &["-DTILE=3"], "").is_some());
}
