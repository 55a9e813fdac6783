cuda_inline::cuda! { #include "tile_kernel.cuh" }

fn main() {
    let _ = copy_one();
}
