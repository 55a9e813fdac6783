//! A driver library that cannot be used is an error, where cudarc alone would panic.

#[path = "../support/driver.rs"]
mod mock;

const CHILD: &str = "CUDA_INLINE_TEST_CHILD";

/// What `context` says in a child process whose libcuda has these C functions.
fn error_with(functions: &[&str]) -> String {
    if std::env::var_os(CHILD).is_some() {
        println!("{:?}", cuda_inline::context(0).map(drop));
        std::process::exit(0);
    }
    let dir = tempfile::tempdir().unwrap();
    let source: String = functions
        .iter()
        .map(|it| format!("#[no_mangle] pub unsafe extern \"C\" fn {it}\n"))
        .collect();
    mock::build(dir.path(), &source);
    let mut child = mock::this_test_with(Some(dir.path()));
    let output = child.env(CHILD, "1").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_stub_is_named() {
    let error = error_with(&["cuDriverGetVersion(_: *mut i32) -> i32 { 34 }"]);
    let name = cuda_inline_compiler::driver::NAMES[0];
    assert!(error.contains(&format!("{name} is a stub")), "{error}");
}

#[test]
fn an_old_driver_gives_both_versions() {
    let error =
        error_with(&["cuDriverGetVersion(version: *mut i32) -> i32 { *version = 11080; 0 }"]);
    assert!(
        error.contains("CUDA 11.8") && error.contains("CUDA 12.0"),
        "{error}"
    );
}

#[test]
fn a_driver_without_a_gpu_gives_its_reason() {
    let error = error_with(&[
        "cuDriverGetVersion(version: *mut i32) -> i32 { *version = 13000; 0 }",
        "cuLibraryLoadData() {}",
        "cuInit(_: u32) -> i32 { 100 }",
        "cuGetErrorString(_: i32, _: *mut *const u8) -> i32 { 1 }",
    ]);
    assert!(
        error.contains("did not start: CUDA_ERROR_NO_DEVICE"),
        "{error}"
    );
}
