//! What needs a process of its own: a fresh cache, an environment, or a context to ruin.

use std::path::Path;
use std::process::{Child, Command, Stdio};

use cuda_inline::{Grid, Origin, Ptr, Result, cuda};

use crate::{saxpy, stream, turn};

const WILD_LINE: u32 = line!() + 3;

cuda! {
    __global__ void wild(int* x, size_t i) { x[i] = 1; }
}

cuda! {
    #![embed(sm_75, sm_80, sm_90, sm_100, sm_120)]
    #![instance("shipped<3>")]
    __constant__ int factor;
    template <int N> __global__ void shipped(int* x) { *x = N * factor; }
}

const ROLE: &str = "CUDA_INLINE_TEST_ROLE";

/// Runs `test` as its role in a child of this binary, which it then leaves.
pub fn play(role: &str, test: impl FnOnce() -> Result<()>) {
    // As at the end of `main`. On Windows, Rust's `exit` runs no exit handlers.
    unsafe extern "C" {
        safe fn exit(status: i32) -> !;
    }
    if std::env::var(ROLE).is_ok_and(|played| played == role) {
        println!("outcome: {:?}", test());
        exit(0);
    }
}

pub fn child(wrapper: &[&str], role: &str, cache: &Path, variables: &[(&str, &str)]) -> Child {
    let program = std::env::current_exe().unwrap();
    let test = std::thread::current().name().unwrap().to_owned();
    let words: Vec<_> = wrapper
        .iter()
        .copied()
        .chain([program.to_str().unwrap()])
        .collect();
    let mut command = Command::new(words[0]);
    command
        .args(&words[1..])
        .args(["--include-ignored", "--exact", "--nocapture", &test]);
    command
        .env(ROLE, role)
        .env("CUDA_INLINE_CACHE_DIR", cache)
        .envs(variables.iter().copied());
    command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

pub fn output(child: Child) -> String {
    let output = child.wait_with_output().unwrap();
    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
}

/// Whether it is in this process, or a thread here keeps a worker.
#[cfg(target_os = "linux")]
fn has_loaded_nvrtc() -> bool {
    let threads = std::fs::read_dir("/proc/self/task").unwrap().flatten();
    let mut names = threads.flat_map(|it| std::fs::read_to_string(it.path().join("comm")));
    names.any(|it| it.starts_with("cuda-inline-kee"))
        || std::fs::read_to_string("/proc/self/maps")
            .unwrap()
            .contains("libnvrtc")
}

#[test]
fn sixteen_processes_share_one_cold_cache() {
    let _turn = turn();
    play("rank", || {
        let stream = stream();
        let (x, mut y) = (
            stream.clone_htod(&[1f32; 99])?,
            stream.clone_htod(&[2f32; 99])?,
        );
        unsafe { saxpy().launch(Grid::covering(99), (99, 2.0, &x, &mut y)) }?;
        assert_eq!(stream.clone_dtoh(&y)?, [4.0; 99]);
        #[cfg(target_os = "linux")]
        println!("compiled: {}", has_loaded_nvrtc());
        Ok(())
    });
    let cache = tempfile::tempdir().unwrap();
    let outputs = [(); 16]
        .map(|()| child(&[], "rank", cache.path(), &[("CUDA_INLINE_LOG", "1")]))
        .map(output);
    assert!(
        outputs.iter().all(|it| it.contains("outcome: Ok")),
        "{outputs:#?}"
    );
    let count = |part| outputs.iter().filter(|it| it.contains(part)).count();
    assert_eq!(count(": cache miss for "), 1, "{outputs:#?}");
    #[cfg(target_os = "linux")]
    assert_eq!(count("compiled: true"), 1);
}

#[test]
fn an_embedded_block_runs_with_nvrtc_out_of_reach() {
    let _turn = turn();
    play("deployed", || {
        let stream = stream();
        let mut x = stream.alloc_zeros::<i32>(1)?;
        factor().write(&stream, &14)?;
        unsafe { shipped::<3>().launch(Grid::new(1, 1), (&mut x,)) }?;
        assert_eq!(stream.clone_dtoh(&x)?, [42]);
        assert_eq!(shipped::<3>().compile("sm_86")?.origin(), Origin::Embedded);
        #[cfg(target_os = "linux")]
        assert!(!has_loaded_nvrtc());
        shipped::<4>().preload(stream.context())
    });
    let empty = tempfile::tempdir().unwrap();
    let output = output(child(
        &[],
        "deployed",
        empty.path(),
        &[("CUDA_INLINE_TOOLKIT", empty.path().to_str().unwrap())],
    ));
    assert!(
        output.contains("outcome: Err(kernel `shipped<4>`") && output.contains("NVRTC"),
        "{output}"
    );
}

#[test]
#[ignore = "needs a real GPU, where a fault surfaces late"]
fn sync_names_the_kernel_that_faulted() {
    let _turn = turn();
    play("faulty", || {
        let stream = stream();
        unsafe { wild().launch(Grid::new(1, 1).on(&stream), (Ptr::null(), 1)) }?;
        Ok(stream.synchronize()?)
    });
    let cache = tempfile::tempdir().unwrap();
    let late = output(child(&[], "faulty", cache.path(), &[]));
    assert!(
        late.contains("may come from an earlier launch; set CUDA_INLINE_SYNC=1"),
        "{late}"
    );
    let named = output(child(
        &[],
        "faulty",
        cache.path(),
        &[("CUDA_INLINE_SYNC", "1")],
    ));
    assert!(
        named.contains("kernel `wild`: it faulted with CUDA_ERROR_ILLEGAL_ADDRESS"),
        "{named}"
    );
}

#[test]
#[ignore = "needs a real GPU, and compute-sanitizer"]
fn compute_sanitizer_names_the_rust_line() {
    let _turn = turn();
    play("overrun", || {
        let stream = stream();
        let mut x = stream.alloc_zeros::<i32>(4)?;
        unsafe { wild().launch(Grid::new(1, 1), (&mut x, 5)) }?;
        Ok(stream.synchronize()?)
    });
    let cache = tempfile::tempdir().unwrap();
    let output = output(child(&["compute-sanitizer"], "overrun", cache.path(), &[]));
    assert!(
        output.contains("Invalid __global__ write")
            && output.contains(&format!("process.rs:{WILD_LINE}")),
        "{output}"
    );
}
