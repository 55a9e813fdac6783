struct Owner;

#[cuda_inline::kernel(helpers { struct Owner { int id; __device__ ~Owner() {} }; })]
fn k(owner: Owner) {
    cuda! {}
}

fn main() {}
