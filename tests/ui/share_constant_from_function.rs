const fn tile() -> usize {
    32
}

#[cuda_inline::share]
const CELLS: usize = 2 * tile();

fn main() {}
