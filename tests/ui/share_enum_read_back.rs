#[cuda_inline::share]
#[repr(u8)]
#[derive(Clone, Copy)]
enum Mode {
    Fast,
    Exact,
}

cuda_inline::cuda! {
    #![import(Mode)]
    __device__ Mode mode;
}

fn main() {
    let stream = cuda_inline::context(0).unwrap().default_stream();
    let _ = mode().read(&stream);
}
