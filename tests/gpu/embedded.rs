use cuda_inline::{Grid, Kernel, Origin, Result, cuda};

use crate::{stream, turn};

cuda! {
    #![embed(sm_80, sm_90)]
    __constant__ int offset = 0;
    __device__ int count = 0;

    __global__ void count_up() { count += 1 + offset; }
    __global__ void read_count(int* out) { *out = count; }

    #define STORE(name, n) __global__ void name(int* out) { *out = n + offset; }
    #define FOUR(a, b, c, d, n) STORE(a, n) STORE(b, n + 1) STORE(c, n + 2) STORE(d, n + 3)
    FOUR(a0, a1, a2, a3, 0) FOUR(b0, b1, b2, b3, 4) FOUR(c0, c1, c2, c3, 8) FOUR(d0, d1, d2, d3, 12)
    FOUR(e0, e1, e2, e3, 16) FOUR(f0, f1, f2, f3, 20) FOUR(g0, g1, g2, g3, 24) FOUR(h0, h1, h2, h3, 28)
}

#[test]
fn a_large_block_is_embedded_in_groups_that_share_its_variables() -> Result<()> {
    let _turn = turn();
    let cubin = |kernel: &Kernel| {
        let compiled = kernel.compile("sm_90").unwrap();
        assert_eq!(compiled.origin(), Origin::Embedded);
        compiled.cubin().to_vec()
    };
    assert!(cubin(&a0()) == cubin(&a1()) && cubin(&a1()) != cubin(&h3()));
    assert!(cubin(&count_up()) == cubin(&read_count()));

    let (stream, one) = (stream(), Grid::new(1, 1));
    let mut out = stream.alloc_zeros::<i32>(1)?;
    unsafe { a1().launch(one, (&mut out,)) }?;
    offset().write(&stream, &100)?;
    unsafe { a1().launch(one, (&mut out,)) }?;
    assert_eq!(stream.clone_dtoh(&out)?, [101]);
    unsafe { h3().launch(one, (&mut out,)) }?;
    assert_eq!(stream.clone_dtoh(&out)?, [131]);
    unsafe { count_up().launch(one.on(&stream), ()) }?;
    unsafe { read_count().launch(one, (&mut out,)) }?;
    assert_eq!(
        (stream.clone_dtoh(&out)?[0], count().read(&stream)?),
        (101, 101)
    );
    Ok(())
}
