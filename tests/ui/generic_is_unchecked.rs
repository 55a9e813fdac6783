#[cuda_inline::kernel]
fn copy<T>(x: &[T], y: &mut [T]) {
    cuda! { x[0] = y[y.lenght() - 1]; }
}

fn main() {
    compile_error!("only so that the warning is kept");
}
