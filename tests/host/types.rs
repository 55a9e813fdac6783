//! Structs, enums and library types.

use std::mem::offset_of;

use cuda_inline::cudarc::driver::DeviceRepr;
use cuda_inline::{F8E4M3, Ptr, Result, bf16, cuda, f16, float3, float4, half2};

use crate::one;

cuda! {
    #include <cuda_fp16.h>
    #include <cuda_bf16.h>
    #include <cuda_fp8.h>

    constexpr int LANES = 1 + 2;
    enum Colour { Red, Green = 5, Blue };
    struct Empty {};
    struct Base { char tag; };
    struct Body : Base {
        struct Limits { short low, high; } limits;
        float3 position;
        alignas(16) double mass[LANES];
        Body* next;
        Colour colour;
        __device__ double total() const { return mass[0] + mass[2]; }
    };
    #pragma pack(push, 1)
    struct Packed { char a; int b; };
    #pragma pack(pop)
    struct Bits { unsigned low : 4, high : 4; };

    __global__ void weigh(Body body, Empty, Packed packed, Bits bits, double* out) {
        *out = body.total() + body.tag + body.limits.high + body.position.z + body.colour + packed.b + bits.high;
    }
    __global__ void narrow(half a, __nv_bfloat16 b, __nv_fp8_e4m3 c, half2 d, float4* out) {
        *out = make_float4(a, b, c.__x, d.y);
    }
}

cuda! {
    #include <curand_kernel.h>
    __global__ void opaque(curandState* states, cudaTextureObject_t texture, void** any) {}
}

#[test]
fn structs_have_their_cpp_layout() -> Result<()> {
    assert_eq!(
        (
            offset_of!(Body, mass),
            size_of::<Body>(),
            size_of::<Packed>()
        ),
        (32, 80, 5)
    );
    let body = Body {
        tag: 1,
        limits: Body_Limits { low: 0, high: 20 },
        position: float3::new(0.0, 0.0, 300.0),
        mass: [0.25, 9.0, 0.5],
        next: Ptr::null(),
        colour: Colour::Blue,
        ..Body::default()
    };
    let mut out = [0.0];
    weigh().emulate(
        one(),
        (
            body,
            Empty::default(),
            Packed { a: 0, b: 4000 },
            Bits {
                bytes: [0x20, 0, 0, 0],
            },
            &mut out,
        ),
    )?;
    assert_eq!(out, [4329.75]);
    Ok(())
}

#[test]
fn library_types_cross_over() -> Result<()> {
    let mut out = [float4::default()];
    let pair = half2::new(f16::ZERO, f16::from_f32(4.0));
    narrow().emulate(
        one(),
        (
            f16::ONE,
            bf16::from_f32(2.0),
            F8E4M3::from_bits(3),
            pair,
            &mut out,
        ),
    )?;
    assert_eq!(out, [float4::new(1.0, 2.0, 3.0, 4.0)]);
    assert_eq!(
        (size_of::<curandState>(), align_of::<curandState>()),
        (48, 8)
    );
    Ok(())
}

#[test]
fn blocks_share_a_type_through_map() -> Result<()> {
    #[derive(Clone, Copy)]
    #[repr(C)]
    pub struct Mine(#[allow(dead_code)] [f32; 2]);
    unsafe impl DeviceRepr for Mine {}

    cuda! {
        #![map(Packed = crate::types::Packed, Vec2 = Mine)]
        struct __attribute__((packed)) Packed { char a; int b; };
        struct Vec2 { float x, y; };
        struct Holder { Vec2 v; };
        __global__ void unpack(Packed packed, int* out) { *out = packed.b; }
        __global__ void length(Vec2 v, Holder holder) {}
    }
    let mut out = [0];
    unpack().emulate(one(), (Packed { a: 1, b: 9 }, &mut out))?;
    assert_eq!(out, [9]);
    assert_eq!(size_of_val(&Holder { v: Mine([0.0; 2]) }), 8);
    length().compile("sm_90").map(drop)
}

#[test]
fn a_map_may_name_an_alias_or_one_instance() -> Result<()> {
    mod first {
        cuda_inline::cuda! {
            struct Ints { int low, high; };
            struct Scale { int factor; };
        }
    }
    cuda! {
        #![map(Range<int> = first::Ints, Scale = first::Scale)]
        template <class T> struct Range { T low, high; };
        typedef struct scale_s { int factor; } Scale;
        __global__ void widths(Range<int> a, Range<float> b, Scale scale, int* out) {
            *out = (a.high - a.low + b.high - b.low) * scale.factor;
        }
    }
    let (a, b) = (
        first::Ints { low: 1, high: 3 },
        Range {
            low: 2.0,
            high: 5.0,
        },
    );
    let mut out = [0];
    widths().emulate(one(), (a, b, first::Scale { factor: 10 }, &mut out))?;
    assert_eq!(out, [50]);
    Ok(())
}
