//! The generated code, in a module that forbids what it can. Compiling it is the test.

#![forbid(
    unsafe_code,
    unreachable_pub,
    unused_imports,
    unused_macros,
    unused_qualifications
)]
#![deny(clippy::pedantic, clippy::nursery, clippy::exhaustive_structs)]

use cuda_inline::{Grid, cuda, kernel, share};

cuda! {
    #![instance()]
    enum side { left, right };
    struct point { float X; side type; };
    namespace Detail { __constant__ point Origin; }
    template <class t, int n> __global__ void Move(point by, t* points) {}
    __global__ void unusable(int& reference) {}
}

#[kernel(instance(), unsafe(grid = Grid::covering(out.len()), requires(out.len() % N == 0)))]
fn shift<T, const N: usize>(by: point, out: &mut [T]) {
    cuda! { out[0] = by.X; }
}

#[share]
const LANES: usize = 4;

#[share]
#[repr(u8)]
#[derive(Clone, Copy)]
enum Turn {
    Left,
}

#[share]
#[repr(C)]
#[derive(Clone, Copy)]
struct Step {
    turn: Turn,
    by: [point; LANES],
}

cuda! {
    #![import(Step)]
    #![export(steps)]
    constexpr int steps = 3;
    __global__ void walk(Step step, point to) {}
}

#[kernel(unsafe(grid = Grid::new(1, 1), requires(seen.is_none_or(|it| it.len() == LANES))))]
fn look(step: Step, seen: Option<&mut [u8]>) {
    cuda! {}
}
