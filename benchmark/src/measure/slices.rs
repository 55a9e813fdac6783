//! One kernel written twice, to show what an unchecked slice costs.

use cuda_inline::{cuda, kernel};

cuda! {
    __global__ void on_pointers(size_t n, float a, const float* x, float* y) {
        size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
        if (i < n) y[i] += a * x[i];
    }
}

#[kernel(check_bounds(false))]
pub fn on_slices(a: f32, x: &[f32], y: &mut [f32]) {
    cuda! {
        size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
        if (i < y.size()) y[i] += a * x[i];
    }
}
