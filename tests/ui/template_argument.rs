cuda_inline::cuda! {
    template <class T> __global__ void k() {}
}

fn main() {
    let _ = k::<char>();
}
