#[cuda_inline::share]
#[repr(u8)]
#[derive(Clone, Copy)]
enum Mode {
    Fast,
    Exact,
}

#[cuda_inline::kernel(instance(), unsafe(grid = cuda_inline::Grid::new(1, 1)))]
fn spoil<T>(all: &mut [T]) {
    cuda! {}
}

fn main() {
    let _ = spoil::<Mode>;
}
