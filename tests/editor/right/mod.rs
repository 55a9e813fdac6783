//! A file whose name another folder has too, and an `-I` folder beside the Rust file.

use cuda_inline::{cuda, kernel};

use crate::one;

cuda! {
    #include "element.h"
    __global__ void halve(Element* x) { *x /= 2; }
}

cuda! {
    #![nvrtc("-Iheaders")]
    #include <gain.h>
}

#[kernel]
fn amplify(gain: Gain, x: &mut [f32]) {
    cuda! { x[0] *= gain.factor; }
}

#[test]
fn the_file_of_this_folder_is_taken() {
    let kernel = halve(); // is HalveKernel
    let mut x = [1f64];
    kernel.emulate(one(), (&mut x,)).unwrap();
    assert_eq!(x, [0.5]);
}

#[test]
fn a_struct_from_a_folder_beside_this_file() {
    let kernel = amplify(); // is AmplifyKernel
    let mut x = [2.0];
    let gain = Gain { factor: 3.0 }; // is Gain
    kernel.emulate(one(), (gain, &mut x)).unwrap();
    assert_eq!(x, [6.0]);
}
