use cuda_inline::{Arg, Grid, Program, Ptr, Result};

use crate::{assert_fails, stream};

#[test]
#[ignore = "needs a GPU"]
fn arguments_are_checked_against_the_compilers_signature() -> Result<()> {
    let source = "#include \"op.h\"\n__global__ void fused(size_t n, const float* x, float* y) { y[n] = OP(x[n]); }";
    let fused = Program::new(source)
        .header("op.h", "#define OP(x) (x + BIAS)")
        .flags(["-DBIAS=2"])
        .kernel("fused")?;
    let (stream, one) = (stream(), Grid::new(1, 1));
    let (x, mut y) = (
        stream.clone_htod(&[1f32, 5.0])?,
        stream.alloc_zeros::<f32>(2)?,
    );
    let wide = stream.alloc_zeros::<f64>(2)?;
    unsafe {
        fused.launch(
            one,
            [Arg::value(&1usize), Arg::read(&x), Arg::write(&mut y)],
        )?;
        fused.launch(
            one,
            vec![
                Arg::value(&0u64),
                Arg::value(&Ptr::of(&x)),
                Arg::write(&mut y),
            ],
        )?;
        assert_fails(
            fused.launch(one, [Arg::value(&1), Arg::read(&x), Arg::write(&mut y)]),
            &["argument 1", "`int`", "`unsigned long`"],
        );
        assert_fails(
            fused.launch(
                one,
                [Arg::value(&1usize), Arg::read(&wide), Arg::write(&mut y)],
            ),
            &["argument 2", "double const*", "float const*"],
        );
        assert_fails(
            fused.launch(one, [Arg::value(&1usize), Arg::read(&x), Arg::read(&y)]),
            &["argument 3", "`float*`"],
        );
        assert_fails(
            fused.launch(one, [Arg::read(&x)]),
            &["takes 3 arguments", "1 were given"],
        );
    }
    assert_eq!(stream.clone_dtoh(&y)?, [3.0, 7.0]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_dropped_program_frees_its_module() -> Result<()> {
    const BALLAST: usize = 64 << 20;
    let stream = stream();
    let free = || stream.context().mem_get_info().map(|(free, _)| free);
    let source = format!(
        "__device__ char ballast[{BALLAST}]; __global__ void touch(int i) {{ ballast[i] = 1; }}"
    );
    let touch = Program::new(source).kernel("touch")?;
    unsafe { touch.launch(Grid::new(1, 1).on(&stream), [Arg::value(&5)]) }?;
    let while_loaded = free()?;
    drop(touch);
    assert!(free()? >= while_loaded + BALLAST / 2);
    Ok(())
}
