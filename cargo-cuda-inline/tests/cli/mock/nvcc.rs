//! A stand-in for `nvcc --version`.

fn main() {
    let version = std::env::var("MOCK_NVCC").unwrap();
    println!("Cuda compilation tools, release {version}, V{version}.1");
}
