cuda_inline::cuda! {
    #![instance("j<int>")]
    template <class T> __global__ void k() {}
}

fn main() {}
