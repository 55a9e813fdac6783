//! The toolkit's value types, each of which is one Rust type for all blocks.

use cuda_inline::{Result, cuda, double2, double4_16a, double4_32a, float2, kernel};

use crate::one;

mod producer {
    cuda_inline::cuda! {
        #include <cuda_fp8.h>
        __global__ void quantize(__nv_fp8x4_e4m3* y) { *y = __nv_fp8x4_e4m3(make_float4(1, 2, 3, 4)); }
    }
}

#[kernel]
fn dequantize(x: &[cuda_inline::__nv_fp8x4_e4m3], y: &mut [f32]) {
    cuda! { y[0] = float4(x[0]).z; }
}

#[test]
fn a_packed_type_passes_between_blocks() -> Result<()> {
    let (mut packed, mut y) = ([producer::__nv_fp8x4_e4m3::default()], [0.0]);
    producer::quantize().emulate(one(), (&mut packed,))?;
    dequantize().emulate(one(), (&packed, &mut y))?;
    assert_eq!((packed[0].bytes[0], y[0]), (0x38, 3.0));
    Ok(())
}

#[test]
fn an_aligned_vector_passes_by_value_and_in_a_struct() -> Result<()> {
    cuda! {
        struct Body { char kind; double4_32a place; double4_16a speed; };
        __global__ void add(double4_32a v, Body body, double4_32a* out) {
            *out = make_double4_32a(v.w + body.place.x + body.speed.w, 0, 0, 0);
        }
    }
    let place = double4_32a::new(1.0, 2.0, 3.0, 4.0);
    let body = Body {
        kind: 0,
        place,
        speed: double4_16a::new(0.0, 0.0, 0.0, 10.0),
    };
    let mut out = [double4_32a::default()];
    add().emulate(one(), (place, body, &mut out))?;
    assert_eq!(out[0].x, 15.0);
    Ok(())
}

#[test]
fn a_complex_number_is_two_floats() -> Result<()> {
    cuda! {
        #include <cuda/std/complex>
        __global__ void rotate(cuda::std::complex<float>* z, cuda::std::complex<float> by) { *z *= by; }
    }
    let i = float2::new(0.0, 1.0);
    let (mut z, mut parts) = ([i], [[0.0f32, 2.0]]);
    rotate().emulate(one(), (&mut z, i))?;
    rotate().emulate(one(), (&mut parts, i))?;
    assert_eq!((z[0], parts[0]), (float2::new(-1.0, 0.0), [-2.0, 0.0]));
    Ok(())
}

#[test]
fn thrusts_complex_numbers_work_beside_its_host_code() -> Result<()> {
    cuda! { #include "files/thrust.cu" }
    let mut z = [double2::new(0.0, 1.0)];
    step().emulate(
        one(),
        (
            Orbit {
                start: double2::new(3.0, 4.0),
            },
            &mut z,
        ),
    )?;
    assert_eq!(z[0], double2::new(4.0, 0.0));
    Ok(())
}
