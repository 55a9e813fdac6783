type Real = f32;

#[cuda_inline::kernel]
fn scale(x: &mut [Real]) {
    cuda! { x[0] *= 2; }
}

fn main() {}
