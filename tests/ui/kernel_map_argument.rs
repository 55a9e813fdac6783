#[cuda_inline::kernel(map(Point = crate::Point))]
fn k() {
    cuda! {}
}

fn main() {}
