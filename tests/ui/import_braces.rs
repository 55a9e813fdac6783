cuda_inline::cuda! {
    #![import(model::{Body, World})]
}

fn main() {}
