//! What the typed layer adds to the emulator.

use cuda_inline::{Grid, Null, ReadOnly, Result, cuda};

use crate::{assert_fails, one};

const OVERRUN_LINE: u32 = line!() + 8;

cuda! {
    #![instance()]
    #![instance("count<2>")]
    #![shared_bytes(reversed = "N * sizeof(int)")]

    __global__ void store(int* x, int i) {
        x[i] = 1;
    }

    struct Flag { bool is_set; int padded; };
    __global__ void scribble(Flag* flags, bool* bools) { *(char*)flags = 7; *(char*)bools = 9; }
    __global__ void spin(volatile int* x) { while (!*x) {} }

    template <int N> __global__ void reversed(int* x) {
        extern __shared__ int tile[];
        tile[threadIdx.x] = x[threadIdx.x];
        __syncthreads();
        x[threadIdx.x] = tile[N - 1 - threadIdx.x];
    }

    __constant__ int step = 1;
    __device__ int total;
    __global__ void get_step(int* x) { *x = step; }
    template <int N> __global__ void count() { total += N * step; }
}

#[test]
fn a_report_names_the_kernel_and_the_rust_line() {
    let place = format!("emulating.rs:{OVERRUN_LINE}");
    assert_fails(
        store().emulate(one(), (&mut [0; 2], 2)),
        &["kernel `store`", "`x`", &place],
    );
    assert_fails(store().emulate(one(), (ReadOnly(&[0]), 0)), &["read-only"]);
    assert_fails(store().emulate(one(), (Null, 0)), &["null"]);
    assert_fails(
        spin().emulate(one().step_limit(1234), (&mut [0],)),
        &["1234"],
    );
    assert_fails(
        store().emulate(Grid::new(1, 2000), (&mut [0], 0)),
        &["2000"],
    );
}

#[test]
fn a_kernel_cannot_leave_an_invalid_bool() -> Result<()> {
    let (mut flags, mut bools) = ([Flag::default()], vec![false]);
    scribble().emulate(one(), (&mut flags, &mut bools[..]))?;
    let bytes = unsafe {
        [
            (&raw const flags[0].is_set).cast::<u8>().read(),
            bools.as_ptr().cast::<u8>().read(),
        ]
    };
    assert_eq!(bytes, [1, 1]);
    Ok(())
}

#[test]
fn shared_memory_is_sized_by_its_expression() -> Result<()> {
    let mut x = [1, 2, 3];
    reversed::<3>().emulate(Grid::new(1, 3), (&mut x,))?;
    assert_eq!(x, [3, 2, 1]);
    assert_fails(
        reversed::<3>().emulate(Grid::new(1, 3).shared_bytes(8), (&mut x,)),
        &["shared"],
    );
    Ok(())
}

#[test]
fn variables_reach_every_module_and_never_split() -> Result<()> {
    let mut x = [0];
    assert_eq!(step().read_emulated()?, 1);
    step().write_emulated(&5)?;
    total().write_emulated(&100)?;
    get_step().emulate(one(), (&mut x,))?;
    count::<2>().emulate(one(), ())?;
    assert_eq!((x, total().read_emulated()?), ([5], 110));
    assert_eq!(
        std::thread::spawn(|| total().read_emulated())
            .join()
            .unwrap()?,
        0
    );
    assert_fails(count::<3>().compile("sm_90"), &["count<3>", "#![instance"]);
    Ok(())
}
