use cuda_inline::cudarc::driver::CudaSlice;
use cuda_inline::{Grid, Result, cuda};

cuda! { __global__ void saxpy(int n, const float* x, float* y) {} }

pub fn run(x: &CudaSlice<f32>) -> Result<()> {
    unsafe { saxpy().launch(Grid::covering(8), (8, x)) }
}

fn main() {}
