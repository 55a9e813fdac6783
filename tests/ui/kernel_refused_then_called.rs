#[cuda_inline::kernel(unsafe(grid = cuda_inline::Grid::new(1, 1)))]
fn k(name: String) {
    cuda! {}
}

fn main() {
    let _ = k().call((String::new(),));
    let _ = k().call_on(&(), (String::new(),));
    let _ = k().emulate_call((String::new(),));
}
