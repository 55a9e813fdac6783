struct Owner;

#[cuda_inline::kernel(helpers { struct Owner { int id; __device__ virtual void drop() {} }; })]
fn k(owner: Owner) {
    cuda! {}
}

fn main() {}
