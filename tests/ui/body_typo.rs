cuda_inline::cuda! {
    __global__ void k(float* x) {
        /* größe */ x[0] = sqrtf(threadIdx.x) + offest;
    }
}

fn main() {
    let _ = (k(), k());
}
