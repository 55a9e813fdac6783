use cuda_inline::cudarc::driver::sys::CUtensorMap;
use cuda_inline::{Arg, Graph, Grid, Program, Ptr, Result, TensorMap};

use crate::{assert_fails, new_stream, stream, turn};

#[test]
fn arguments_are_checked_against_the_compilers_signature() -> Result<()> {
    let _turn = turn();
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
    let size_t = format!("`{}`", cuda_inline_model::Abi::NATIVE.size_type());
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
            &["argument 1", "`int`", &size_t],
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
fn a_dropped_program_frees_its_module() -> Result<()> {
    let _turn = turn();
    const BALLAST: usize = 64 << 20;
    let stream = stream();
    let free = || stream.context().mem_get_info().map(|(free, _)| free);
    let source = format!(
        "__device__ char ballast[{BALLAST}]; __global__ void touch(int i) {{ ballast[i] = 1; }}"
    );
    let mut freed = Vec::new();
    for _ in 0..9 {
        let touch = Program::new(&source).kernel("touch")?;
        unsafe { touch.launch(Grid::new(1, 1).on(&stream), [Arg::value(&5)]) }?;
        let while_loaded = free()?;
        drop(touch);
        freed.push(free()?.saturating_sub(while_loaded));
    }
    // The median, because other processes on the GPU change its free memory too.
    freed.sort_unstable();
    assert!(freed[freed.len() / 2] >= BALLAST / 2, "{freed:?}");
    Ok(())
}

#[test]
fn a_wrong_name_does_not_part_the_other_kernels() -> Result<()> {
    let _turn = turn();
    let program = Program::new(
        "__device__ int v; __global__ void put() { v = 42; } __global__ void get(int* x) { *x = v; }",
    );
    let (put, get, typo) = (
        program.kernel("put")?,
        program.kernel("get")?,
        program.kernel("typo")?,
    );
    let (stream, one) = (stream(), Grid::new(1, 1));
    let mut x = stream.alloc_zeros::<i32>(1)?;
    unsafe { put.launch(one.on(&stream), []) }?;
    unsafe { get.launch(one, [Arg::write(&mut x)]) }?;
    assert_eq!(stream.clone_dtoh(&x)?, [42]);
    assert_fails(typo.preload(stream.context()), &["typo"]);
    Ok(())
}

#[test]
fn a_graph_outlives_its_program() -> Result<()> {
    let _turn = turn();
    let stream = new_stream();
    let mut x = stream.alloc_zeros::<i32>(1)?;
    let graph = Graph::capture(&stream, || {
        let kernel = Program::new("__global__ void k(int* x) { *x += 21; }").kernel("k")?;
        unsafe { kernel.launch(Grid::new(1, 1), [Arg::write(&mut x)]) }
    })?;
    unsafe { graph.launch().and_then(|()| graph.launch()) }?;
    assert_eq!(stream.clone_dtoh(&x)?, [42]);
    Ok(())
}

#[test]
#[ignore = "needs a real GPU, for tensor maps"]
fn a_tensor_map_is_an_argument_from_hopper_on() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let (matrix, mut size) = (
        stream.alloc_zeros::<f32>(64)?,
        stream.alloc_zeros::<i32>(1)?,
    );
    let map = TensorMap::builder(&matrix, &[8, 8], &[4, 4]).build();
    if stream.context().compute_capability()?.0 < 9 {
        assert_fails(map, &["sm_90"]);
        return Ok(());
    }
    let source = "#include <cuda.h>\n__global__ void k(const __grid_constant__ CUtensorMap map, int* size) { *size = sizeof map; }";
    let kernel = Program::new(source).kernel("k")?;
    unsafe {
        kernel.launch(
            Grid::new(1, 1),
            [Arg::read_tensor(&map?), Arg::write(&mut size)],
        )
    }?;
    assert_eq!(stream.clone_dtoh(&size)?, [128]);
    Ok(())
}

#[test]
fn a_raw_tensor_map_arrives_unchanged() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let (matrix, mut seen) = (
        stream.alloc_zeros::<f32>(64)?,
        stream.alloc_zeros::<u64>(16)?,
    );
    let raw = CUtensorMap {
        opaque: std::array::from_fn(|word| 100 + word as u64),
    };
    // SAFETY: the kernel copies nothing through it.
    let map = unsafe { TensorMap::from_raw(&matrix, raw) };
    let source = "#include <cuda.h>
        __global__ void k(const __grid_constant__ CUtensorMap map, unsigned long long* seen) {
            seen[threadIdx.x] = map.opaque[threadIdx.x];
        }";
    let arguments = [Arg::read_tensor(&map), Arg::write(&mut seen)];
    unsafe {
        Program::new(source)
            .kernel("k")?
            .launch(Grid::new(1, 16), arguments)
    }?;
    assert_eq!(stream.clone_dtoh(&seen)?, raw.opaque);
    Ok(())
}
