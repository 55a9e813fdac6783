cuda_inline::cuda! {
    struct Point { float x, y; };
}
use Point as Vertex;

#[cuda_inline::kernel]
fn k(at: Vertex) {
    cuda! {}
}

fn main() {}
