//! What differs between the toolkit's releases. `scripts/test-toolkits` runs these on several.

use cuda_inline_compiler::{Goal, Header, Request, SOURCE_NAME, Version, compile};

use crate::{assert_has, failure, request, toolkit};

fn ptx_request(source: &str) -> Request {
    Request {
        goal: Goal::Ptx,
        ..request(source)
    }
}

#[test]
fn what_a_release_lacks_is_one_error_that_names_the_release() {
    for (release, what, line, source) in [
        (
            "12.1",
            "a type's own",
            Some(1),
            "struct __align__(2) S { int x; };",
        ),
        (
            "12.3",
            "`__builtin_bit_cast`",
            Some(1),
            "constexpr float x = __builtin_bit_cast(float, 1);",
        ),
        (
            "12.5",
            "`cub`",
            None,
            "#include <cub/block/block_reduce.cuh>\ncub::BlockReduce<float, 64>* sum;",
        ),
        (
            "12.9",
            "`thrust`",
            None,
            "#include <thrust/complex.h>\nthrust::complex<float>* z;",
        ),
        (
            "12.6",
            "`std::gcd`",
            None,
            "int f(int x) { return std::gcd(x, 6); }",
        ),
        ("12.8", "<cuda_fp4.h>", Some(2), "\n#include <cuda_fp4.h>"),
        (
            "12.9",
            "`cuda::std::fmax`",
            Some(2),
            "#include <cuda/std/cmath>\nauto x = sizeof(cuda::std::fmax(1., 2.));",
        ),
        (
            "13.2",
            "<cuda/std/algorithm>",
            Some(1),
            "#include <cuda/std/algorithm>\nusing cuda::std::find;",
        ),
    ] {
        let request = ptx_request(source);
        if toolkit().version() >= Version::parse(release).unwrap() {
            compile(&request).unwrap();
            continue;
        }
        let (log, diagnostics) = failure(&request);
        let [error] = &diagnostics[..] else {
            panic!("{log}")
        };
        assert_has(&error.message, what);
        assert_has(
            &log,
            &format!("needs CUDA {release} or later, and this is {}", toolkit()),
        );
        assert_eq!(
            (error.file.as_deref(), error.line),
            (line.and(Some(SOURCE_NAME)), line)
        );
    }
}

#[test]
fn no_release_is_blamed_for_a_typo() {
    for source in [
        "#include <cuda/std/nope>",
        "#include <cuda/std/cmath>\nusing cuda::std::nope;",
    ] {
        let (log, _) = failure(&ptx_request(source));
        assert!(log.contains("nope") && !log.contains("needs CUDA"), "{log}");
    }
}

#[test]
fn no_header_in_memory_hides_one_of_libcudacxx() {
    let mut request = ptx_request(
        "#define TRAITS <type_traits>
         #include TRAITS
         #include <limits>
         #include \"tuple\"
         #include <cuda/barrier>
         #include <cuda/std/atomic>
         #include <cuda/std/complex>
         #include <cuda/std/limits>
         #include <cuda/std/tuple>
         #if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204 && !__has_include(<utility>)
         #error
         #endif
         static_assert(cuda::std::numeric_limits<float>::max() == std::numeric_limits<float>::max());
         static_assert(cuda::std::tuple_size<cuda::std::tuple<Own, int>>::value == 2);
         static_assert(std::is_empty<Own>::value);",
    );
    request.headers.push(Header::new("tuple", "struct Own {};"));
    compile(&request).unwrap();
}
