//! Which driver a process gets. Each case runs in a child, on a machine of the test's making.

use std::sync::LazyLock;

use cuda_inline::cudarc::driver::{CudaContext, sys};
use cuda_inline::{Origin, Result, context, is_virtual, use_virtual_gpu};

use crate::{mock, one, store};

const CHILD: &str = "CUDA_INLINE_TEST_CHILD";
const DEVICE: &str = "CUDA_INLINE_DEVICE";

/// Stands for NVIDIA's driver on a machine whose GPU is busy.
const REAL_DRIVER: &str = r#"
    #[no_mangle] unsafe extern "C" fn cuDriverGetVersion(it: *mut i32) -> i32 { *it = 13000; 0 }
    #[no_mangle] extern "C" fn cuLibraryLoadData() {}
    #[no_mangle] extern "C" fn cuInit() -> i32 { 46 }
    #[no_mangle] extern "C" fn cuGetErrorString() -> i32 { 1 }
"#;

/// A folder with that driver, and one whose `libcuda` does not load and so hides any other.
struct Machines {
    with_driver: String,
    without: String,
}

static MACHINES: LazyLock<Machines> = LazyLock::new(|| {
    let [with_driver, without] = ["with-driver", "without-driver"].map(|name| {
        let folder = format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"));
        std::fs::create_dir_all(&folder).unwrap();
        folder
    });
    for name in cuda_inline_compiler::driver::NAMES {
        std::fs::write(format!("{without}/{name}"), "").unwrap();
    }
    mock::build(with_driver.as_ref(), REAL_DRIVER);
    Machines {
        with_driver,
        without,
    }
});

/// In a child, prints the outcome of `role` and exits.
pub fn play<T: std::fmt::Debug>(role: impl FnOnce() -> T) {
    if std::env::var_os(CHILD).is_some() {
        println!("outcome: {:?}", role());
        std::process::exit(0);
    }
}

/// What this test prints in a child with these variables.
pub fn child(libraries: &str, variables: &[(&str, &str)]) -> String {
    let folder = Some(libraries.as_ref()).filter(|_| !libraries.is_empty());
    let mut child = mock::this_test_with(folder);
    child
        .env_remove(DEVICE)
        .env_remove("CUDA_INLINE_VIRTUAL_GPUS");
    child.env(CHILD, "1");
    let output = child.envs(variables.iter().copied()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[track_caller]
pub fn assert_says(output: String, parts: &[&str]) {
    assert!(parts.iter().all(|part| output.contains(part)), "{output}");
}

fn name() -> Result<String> {
    Ok(context(0)?.name()?)
}

#[test]
fn the_variable_chooses() {
    play(|| (is_virtual(), name()));
    let Machines {
        with_driver,
        without,
    } = &*MACHINES;
    let no_device = ["(false, Err(no NVIDIA driver", "CUDA_INLINE_DEVICE=virtual"];
    assert_says(child(without, &[]), &no_device);
    assert_says(child(without, &[(DEVICE, "gpu")]), &no_device);
    assert_says(
        child(without, &[(DEVICE, "cpu")]),
        &["(false, Err(", "\"cpu\"", "`auto`"],
    );
    assert_says(
        child(with_driver, &[(DEVICE, "auto")]),
        &["(false, Err(", "DEVICE_UNAVAILABLE"],
    );

    let found = "(true, Ok(\"cuda-inline virtual GPU (sm_80)\"))";
    for (machine, device, notices) in [
        (without, "auto", 1),
        (without, "virtual", 0),
        (with_driver, "virtual", 0),
    ] {
        let output = child(machine, &[(DEVICE, device)]);
        assert_eq!(output.matches("cuda-inline: ").count(), notices, "{output}");
        assert_says(output, &[found]);
    }
    let unknown = [
        (DEVICE, "virtual"),
        ("CUDA_INLINE_VIRTUAL_GPUS", "sm_80,a100"),
    ];
    assert_says(
        child(without, &unknown),
        &["Err(CUDA_INLINE_VIRTUAL_GPUS names \"a100\"", "sm_86"],
    );
}

#[test]
fn the_variable_works_for_a_program_that_calls_cudarc_first() {
    play(|| {
        CudaContext::new(0)?
            .default_stream()
            .alloc_zeros::<u8>(3)
            .map(|it| it.len())
    });
    assert_says(
        child(&MACHINES.without, &[(DEVICE, "virtual")]),
        &["outcome: Ok(3)"],
    );
}

#[test]
fn a_program_can_ask_until_the_real_driver_is_in_use() {
    play(|| {
        (
            context(0).is_ok(),
            use_virtual_gpu().and(use_virtual_gpu()).and(name()),
            is_virtual(),
        )
    });
    let Machines {
        with_driver,
        without,
    } = &*MACHINES;
    assert_says(
        child(without, &[]),
        &["(false, Ok(\"cuda-inline virtual GPU (sm_80)\"), true)"],
    );
    assert_says(child(with_driver, &[]), &["already in use", "), false)"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs LD_PRELOAD")]
fn a_driver_that_is_linked_in_is_named() {
    play(use_virtual_gpu);
    let with_driver = &MACHINES.with_driver;
    let library = format!("{with_driver}/libcuda.so");
    assert_says(
        child(with_driver, &[("LD_PRELOAD", &library)]),
        &["`dynamic-linking`"],
    );
}

#[test]
fn auto_leaves_the_real_driver_unused_until_it_is_needed() {
    play(|| use_virtual_gpu().and_then(|()| name()));
    assert_says(
        child(&MACHINES.with_driver, &[(DEVICE, "auto")]),
        &["Ok(\"cuda-inline virtual"],
    );
}

#[test]
fn cudarcs_own_use_of_the_real_driver_counts() {
    play(|| (unsafe { sys::cuInit(0) }, use_virtual_gpu()));
    assert_says(
        child(&MACHINES.with_driver, &[]),
        &["UNAVAILABLE", "already in use"],
    );
}

#[test]
fn what_it_leaves_in_the_cache_is_a_real_cubin() {
    play(|| {
        use_virtual_gpu()?;
        let mut x = context(0)?.default_stream().alloc_zeros(1)?;
        unsafe { store().launch(one(), (&mut x, 0, 7)) }?;
        let compiled = store().compile("sm_80")?;
        Result::<_>::Ok(
            compiled.origin() == Origin::Disk && compiled.cubin().starts_with(b"\x7fELF"),
        )
    });
    let cache = tempfile::tempdir().unwrap();
    let cache = [("CUDA_INLINE_CACHE_DIR", cache.path().to_str().unwrap())];
    assert_says(child(&MACHINES.without, &cache), &["outcome: Ok(true)"]);
}
