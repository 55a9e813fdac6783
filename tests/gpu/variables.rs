use cuda_inline::{Grid, Result, cuda};

use crate::{stream, turn};

cuda! {
    #![instance()]
    #![instance("tally<10>")]
    __constant__ int table[3] = {1, 2, 3};
    __device__ int total = 100;


    template <int I> __global__ void look_up(int* out) { out[I] = table[I]; }
    template <int N> __global__ void tally() { total += N * table[0]; }
    __global__ void double_total() { total *= 2; }
}

#[test]
fn a_constant_reaches_every_module_and_a_variable_is_shared() -> Result<()> {
    let _turn = turn();
    let (stream, one) = (stream(), Grid::new(1, 1));
    let mut out = stream.alloc_zeros::<i32>(3)?;
    unsafe { look_up::<0>().launch(one, (&mut out,)) }?;
    assert_eq!(stream.clone_dtoh(&out)?, [1, 0, 0]);

    table().write(&stream, &[4, 5, 6])?;
    unsafe { look_up::<0>().launch(one, (&mut out,)) }?;
    unsafe { look_up::<2>().launch(one, (&mut out,)) }?;
    assert_eq!(stream.clone_dtoh(&out)?, [4, 0, 6]);
    assert_eq!(table().read(&stream)?, [4, 5, 6]);

    unsafe { tally::<10>().launch(one.on(&stream), ()) }?;
    assert_eq!(total().read(&stream)?, 140);
    total().write(&stream, &21)?;
    unsafe { double_total().launch(one.on(&stream), ()) }?;
    assert_eq!(total().read(&stream)?, 42);
    Ok(())
}

#[test]
fn kernels_share_a_managed_variable() -> Result<()> {
    let _turn = turn();
    cuda! {
        __managed__ int unified;
        __global__ void put(int value) { unified = value; }
        __global__ void get(int* out) { *out = unified; }
    }
    let (stream, one) = (stream(), Grid::new(1, 1));
    let mut out = stream.alloc_zeros::<i32>(1)?;
    unsafe { put().launch(one.on(&stream), (42,)) }?;
    unsafe { get().launch(one, (&mut out,)) }?;
    assert_eq!(stream.clone_dtoh(&out)?, [42]);
    Ok(())
}
