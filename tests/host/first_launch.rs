//! What a compile costs a kernel, and what it does to its process.

use cuda_inline::{Result, cuda};

cuda! {
    #include <cooperative_groups.h>
    #include <cuda/barrier>
    namespace cg = cooperative_groups;

    __global__ void rank(int* out) { out[0] = cg::this_thread_block().size(); }
    __global__ void plain(int* out) { out[0] = 1; }
}

#[test]
fn a_kernel_is_compiled_without_the_libraries_that_only_its_neighbour_uses() -> Result<()> {
    // libcu++ leaves its constants in the PTX, used or not.
    assert!(rank().compile("sm_90")?.ptx().contains("4cuda3std"));
    assert!(!plain().compile("sm_90")?.ptx().contains("4cuda3std"));
    Ok(())
}

mod process {
    use std::process::Command;
    use std::time::Duration;
    use std::{env, thread};

    use cuda_inline::Program;

    const CHILD: &str = "CUDA_INLINE_TEST_CHILD";

    /// Runs `body` so many times, each in a new process with an empty cache.
    fn in_children(runs: usize, body: fn()) {
        if env::var_os(CHILD).is_some() {
            return body();
        }
        for _ in 0..runs {
            let cache = tempfile::tempdir().unwrap();
            let mut child = Command::new(env::current_exe().unwrap());
            child.args(["--exact", thread::current().name().unwrap()]);
            child
                .env(CHILD, "1")
                .env("CUDA_INLINE_CACHE_DIR", cache.path());
            let output = child.output().unwrap();
            assert!(output.status.success(), "{output:?}");
        }
    }

    #[test]
    fn main_can_return_while_other_threads_compile() {
        in_children(10, || {
            for thread in 0..4 {
                let source =
                    move |n: u64| format!("__global__ void k(int* y) {{ *y = {thread} + {n}; }}");
                let compile = move |n| Program::new(source(n)).kernel("k")?.compile("sm_90");
                thread::spawn(move || (0..).try_for_each(|n| compile(n).map(drop)));
            }
            thread::sleep(Duration::from_millis(150));
        });
    }

    /// Forks while a thread is in `compile`, and has the child make the very same call.
    #[cfg(unix)]
    fn fork_during(compile: impl Fn() -> cuda_inline::Result<()> + Sync) {
        unsafe extern "C" {
            fn fork() -> i32;
            fn waitpid(process: i32, status: &mut i32, options: i32) -> i32;
            safe fn alarm(seconds: u32) -> u32;
        }
        thread::scope(|scope| {
            let parents = scope.spawn(&compile);
            thread::sleep(Duration::from_millis(200));
            // SAFETY: the child only compiles and exits, and the parent waits for it.
            let (child, mut status) = (unsafe { fork() }, 0);
            if child == 0 {
                alarm(60);
                std::process::exit(compile().is_err().into());
            }
            // SAFETY: `status` is writable.
            assert_eq!(
                (unsafe { waitpid(child, &mut status, 0) }, status),
                (child, 0)
            );
            parents.join().unwrap().unwrap();
        });
    }

    #[cfg(unix)]
    #[test]
    fn a_forked_child_can_compile_what_its_parent_is_compiling() {
        cuda_inline::cuda! {
            #include <cuda/std/type_traits>
            __device__ int count;
            __global__ void counted(int* y) { *y = count++ + cuda::std::is_void<int>::value; }
        }
        in_children(1, || {
            let program = Program::new(
                "#include <cuda/std/utility>\n__global__ void k(cuda::std::pair<int, int>*) {}",
            );
            let kernel = program.kernel("k").unwrap();
            fork_during(|| kernel.compile("sm_90").map(drop));
            fork_during(|| counted().emulate(crate::one(), (&mut [0][..],)));
        });
    }
}
