cuda_inline::cuda! {
    __constant__ const int table[2] = {1, 2};
}

fn main() {
    let _ = table();
}
