//! A file that nvcc builds.

use cuda_inline::{Result, cuda};

use crate::{assert_fails, one};

cuda! {
    #![nvrtc("-Itests/host/files/sub")]
    #include "files/legacy.cu"
}

#[test]
fn host_code_is_passed_over() -> Result<()> {
    let mut points = [Point { x: 1.0, y: 2.0 }];
    shift().emulate(one(), (&mut points, 0.5))?;
    assert_eq!(points, [Point { x: 7.0, y: 2.0 }]);
    Ok(())
}

#[test]
fn a_kernel_is_compiled_without_its_neighbours() -> Result<()> {
    let compiled = shift().compile("sm_90")?;
    assert_eq!(compiled.ptx().matches(".entry").count(), 1);
    let ptx = compiled.ptx().replace(r"\\", "/");
    assert!(ptx.contains("tests/host/files/legacy.cu"));
    Ok(())
}

#[test]
fn a_kernel_that_is_compiled_out_says_what_it_needs() -> Result<()> {
    assert!(ampere().compile("sm_80")?.ptx().contains("redux"));
    assert_fails(
        ampere().compile("sm_75"),
        &["`ampere`", "sm_75", "__CUDA_ARCH__ >= 800"],
    );
    Ok(())
}

#[test]
fn a_kernel_that_needs_a_host_library_spares_the_others() -> cuda_inline::Result<()> {
    cuda_inline::cuda! { #include "files/extension.cu" }
    let mut x = [1.0];
    clear_floats().emulate(one(), (&mut x,))?;
    assert_eq!(x, [0.0]);
    Ok(())
}
