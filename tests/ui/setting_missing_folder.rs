cuda_inline::cuda! {
    #![nvrtc("-Iabsent")]
}

fn main() {}
