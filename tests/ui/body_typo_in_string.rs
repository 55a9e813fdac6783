cuda_inline::cuda! {
    r#"
    __global__ void k(float* x) {
        x[0] = 1'000 + offest;
    }
    "#
}

fn main() {
    let _ = k();
}
