#[cuda_inline::share]
#[repr(u8)]
#[derive(Clone, Copy)]
enum Mode {
    Fast,
    Exact,
}

#[cuda_inline::share]
#[repr(C)]
#[derive(Clone, Copy)]
struct Body {
    mode: cuda_inline::Ptr<Mode>,
}

cuda_inline::cuda! {
    #![import(Mode)]
    struct Wrapper { Mode mode; };
    __global__ void spoil(Wrapper* all) {}
}

fn main() {}
