cuda_inline::cuda! {
    #![instance("k<float>")]
    template <class T> __global__ void k(T* x) { *x = x->field; }
}

fn main() {}
