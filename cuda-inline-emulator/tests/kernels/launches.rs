//! The interface: parsing, arguments, geometry and variables.

use cuda_inline_emulator::{Argument, ErrorKind, Launch, Module, Variables};

use crate::harness::{Kernel, kernel, ptx};

fn module(source: &str) -> Module {
    Module::parse(&ptx(source, &[])).unwrap()
}

#[test]
fn modules_and_variables_cross_threads() {
    let module = module(r#"extern "C" __global__ void k() {}"#);
    let mut variables = module.variables();
    let run = || module.run(&Launch::new("k", [1; 3], [1; 3]), &mut [], &mut variables);
    std::thread::scope(|scope| scope.spawn(run).join())
        .unwrap()
        .unwrap();
}

#[test]
fn three_dimensions_and_a_struct_by_value() {
    let module = module(
        r#"struct Scale { char unused; short by[3]; };
        extern "C" __global__ void k(Scale scale, unsigned char* out) {
            int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
            int z = blockIdx.z * blockDim.z + threadIdx.z, i = (z * 6 + y) * gridDim.x * blockDim.x + x;
            out[i] += i + scale.by[i % 3];
        }"#,
    );
    let mut out = [0; 2 * 6 * 12];
    let arguments = &mut [
        Argument::Value(&[9, 9, 1, 0, 2, 0, 3, 0]),
        Argument::Write {
            name: "out",
            bytes: &mut out,
        },
    ];
    module
        .run(
            &Launch::new("k", [1, 2, 3], [2, 3, 4]),
            arguments,
            &mut module.variables(),
        )
        .unwrap();
    assert_eq!(out, std::array::from_fn(|i| (i + 1 + i % 3) as u8));
}

#[test]
fn bad_launches_are_refused() {
    let module = module(r#"extern "C" __global__ void __launch_bounds__(64) k(int n) {}"#);
    assert_eq!(module.entries().collect::<Vec<_>>(), ["k"]);
    assert_eq!(module.max_threads("k"), 64);
    let refuses = |launch: Launch<'_>, arguments: &mut [Argument<'_>], phrase: &str| {
        let error = module
            .run(&launch, arguments, &mut module.variables())
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidLaunch);
        assert!(error.to_string().contains(phrase), "{error}");
    };
    let (good, int) = (
        Launch::new("k", [1; 3], [64, 1, 1]),
        &mut [Argument::Value(&[0; 4])],
    );
    refuses(
        Launch {
            entry: "other",
            ..good
        },
        int,
        "no kernel named `other`",
    );
    refuses(
        Launch {
            block: [65, 1, 1],
            ..good
        },
        int,
        "launch bounds allow 64",
    );
    refuses(
        Launch {
            block: [0, 1, 1],
            ..good
        },
        int,
        "[0, 1, 1]",
    );
    refuses(
        Launch {
            block: [u32::MAX; 3],
            ..good
        },
        int,
        "not between",
    );
    refuses(
        Launch {
            grid: [1, 65_536, 1],
            ..good
        },
        int,
        "too large",
    );
    refuses(
        Launch {
            shared_bytes: 1 << 20,
            ..good
        },
        int,
        "shared memory",
    );
    refuses(good, &mut [], "takes 1, not 0");
    refuses(
        good,
        &mut [Argument::Read {
            name: "n",
            bytes: &[0; 4],
        }],
        "takes 4 bytes, not 8",
    );
}

#[test]
fn an_empty_grid_does_nothing() {
    assert_eq!(
        Kernel {
            blocks: 0,
            ..kernel("__trap();")
        }
        .run(1)
        .unwrap(),
        []
    );
}

#[test]
fn variables_keep_their_state() {
    let module = module(
        r#"__constant__ int step = 2;
        __device__ int totals[2] = {0, 100};
        __device__ int* total = &totals[1];
        extern "C" __global__ void k() { atomicAdd(total, step); }"#,
    );
    let run = |variables: &mut Variables| {
        module.run(&Launch::new("k", [1; 3], [3, 1, 1]), &mut [], variables)
    };
    let mut variables = module.variables();
    run(&mut variables).unwrap();
    variables.bytes("step").unwrap()[0] = 10;
    run(&mut variables).unwrap();
    assert_eq!(
        variables.bytes("totals").unwrap(),
        [0, 0, 0, 0, 136, 0, 0, 0]
    );
    assert_eq!(module.variables().bytes("totals").unwrap()[4], 100);
    assert_eq!(variables.bytes("missing"), None);
    assert_eq!(
        run(&mut kernel("").module.variables()).unwrap_err().kind(),
        ErrorKind::InvalidLaunch
    );
}

#[test]
fn a_pointer_does_not_outlive_its_launch() {
    let module = module(
        r#"__device__ int* saved; extern "C" __global__ void k(int* p) { if (saved) *saved = 1; saved = p; }"#,
    );
    let mut variables = module.variables();
    let mut run = || {
        let arguments = &mut [Argument::Write {
            name: "p",
            bytes: &mut [0; 4],
        }];
        module.run(&Launch::new("k", [1; 3], [1; 3]), arguments, &mut variables)
    };
    run().unwrap();
    assert_eq!(run().unwrap_err().kind(), ErrorKind::InvalidAddress);
}

#[test]
fn text_that_is_not_ptx() {
    for text in [
        "",
        "int main() {}",
        ".version 8.0\n.address_size 32",
        ".version 8.0\n.entry k() { ret;",
    ] {
        assert_eq!(
            Module::parse(text).unwrap_err().kind(),
            ErrorKind::Parse,
            "{text}"
        );
    }
    let error = Module::parse(".version 8.0\n.global .b8 x[99999999999];").unwrap_err();
    assert!(error.to_string().contains("line 2"), "{error}");
}

/// Inline assembly reaches the emulator unchecked, so damaged PTX must give errors and not panics.
#[test]
fn damaged_ptx_never_panics() {
    let good = ptx(
        r#"
        __device__ int table[2] = {1, 2};
        __device__ __noinline__ int f(int* p, int n) { return p[n & 1] + table[n & 1]; }
        extern "C" __global__ void k(int* out) {
            __shared__ int s[4];
            int t = threadIdx.x, local[2] = {t, out[0]};
            s[t] = __shfl_xor_sync(15, f(local, t), 1) / 3.f;
            __syncthreads();
            atomicAdd(out, s[3 - t]);
            printf("%d\n", t);
        }"#,
        &[],
    );
    let words: Vec<_> = good
        .split_inclusive([' ', '\t', '\n', '.', ',', '[', ']', ';'])
        .collect();
    let mut outcomes = [0; 2];
    for index in 0..words.len() {
        for replacement in [
            "",
            "é",
            "pred.",
            "f64.",
            "e4m3x2 ",
            "v4.",
            "-1,",
            "4294967295]",
            words[index * 7 % words.len()],
        ] {
            let text = [&words[..index], &[replacement], &words[index + 1..]]
                .concat()
                .concat();
            let outcome = Module::parse(&text).and_then(|module| {
                let launch = Launch {
                    step_limit: 10_000,
                    print: &|_| {},
                    ..Launch::new("k", [1; 3], [4, 1, 1])
                };
                module.run(
                    &launch,
                    &mut [Argument::Write {
                        name: "out",
                        bytes: &mut [0; 4],
                    }],
                    &mut module.variables(),
                )
            });
            outcomes[usize::from(outcome.is_ok())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}
