use cuda_inline::cudarc::driver::CudaSlice;
use cuda_inline::cudarc::driver::sys::{self, CUmodule};
use cuda_inline::{Grid, Kernel, Result, cuda, preload_all};

use crate::{assert_fails, stream, turn};

cuda! {
    #![instance()]
    __constant__ int offset = 0;

    template <int N> __global__ void store(int* out) {
        static_assert(N != 113, "unlucky");
        out[N % 100] = N + offset;
    }
}

type Launch = fn(&mut CudaSlice<i32>) -> Result<()>;

fn instance<const N: i32>() -> (&'static Kernel, Launch) {
    let launch: Launch = |out| unsafe { store::<N>().launch(Grid::new(1, 1), (out,)) };
    (Box::leak(Box::new(store::<N>())), launch)
}

macro_rules! instances {
    ($($n:literal)+) => { [$(instance::<$n>()),+] };
}

fn module_of(kernel: &Kernel) -> Result<CUmodule> {
    let (function, mut module) = (
        kernel.raw_function(stream().context())?,
        std::ptr::null_mut(),
    );
    unsafe { sys::cuFuncGetModule(&mut module, function) }.result()?;
    Ok(module)
}

#[test]
fn many_kernels_of_one_block_are_compiled_in_groups() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let all = instances!(
        0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15
        16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31
    );
    let kernels = all.map(|(kernel, _)| kernel);
    offset().write(&stream, &1000)?;
    preload_all(stream.context(), &kernels)?;
    assert_eq!(module_of(kernels[0])?, module_of(kernels[1])?);
    assert_ne!(module_of(kernels[1])?, module_of(kernels[2])?);

    let mut out = stream.alloc_zeros::<i32>(32)?;
    all.iter().try_for_each(|(_, launch)| launch(&mut out))?;
    assert_eq!(stream.clone_dtoh(&out)?, Vec::from_iter(1000..1032));
    Ok(())
}

#[test]
fn a_kernel_that_spoils_its_group_fails_alone() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let all = instances!(
        100 101 102 103 104 105 106 107 108 109 110 111 112 113 114 115
        116 117 118 119 120 121 122 123 124 125 126 127 128 129 130 131
    );
    offset().write(&stream, &1000)?;
    let preloaded = preload_all(stream.context(), &all.map(|(kernel, _)| kernel));
    assert_fails(preloaded, &["kernel `store<113>`", "unlucky"]);

    let mut out = stream.alloc_zeros::<i32>(32)?;
    all[12].1(&mut out)?;
    assert_eq!(stream.clone_dtoh(&out)?[12], 1112);
    Ok(())
}

#[test]
fn kernels_that_are_cached_alone_are_not_compiled_again_in_groups() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let all = instances!(
        200 201 202 203 204 205 206 207 208 209 210 211 212 213 214 215
        216 217 218 219 220 221 222 223 224 225 226 227 228 229 230 231
    );
    let kernels = all.map(|(kernel, _)| kernel);
    let (major, minor) = stream.context().compute_capability()?;
    for kernel in &kernels[..3] {
        kernel.compile(&format!("sm_{major}{minor}"))?;
    }
    preload_all(stream.context(), &kernels)?;
    assert_ne!(module_of(kernels[0])?, module_of(kernels[1])?);
    assert_eq!(module_of(kernels[2])?, module_of(kernels[3])?);
    Ok(())
}
