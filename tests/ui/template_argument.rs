cuda_inline::cuda! {
    #![instance()]
    template <class T> __global__ void k() {}
}

fn main() {
    let _ = k::<char>();
}
