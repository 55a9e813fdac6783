//! An include beside the Rust file.

use crate::one;

cuda_inline::cuda! {
    #![instance("nearby<float>")]
    #include "nearby.cu"
}

#[test]
fn a_file_beside_this_one() {
    let kernel = nearby::<f32>(); // is NearbyKernel<f32>
    let mut out = [0.0];
    kernel.emulate(one(), (&mut out,)).unwrap();
    assert_eq!(out, [3.0]);
}
