//! `#![export]`.

use std::any::type_name_of_val;

use cuda_inline::{Result, cuda};

use crate::{assert_fails, one};

cuda! {
    #![export(THREADS, WARPS, MASK, BYTES, BIG, IS_WIDE, LETTER, LANES, LATER)]
    #![export(EPSILON, TURN, THIRD, HEX, PEAK, TRUNCATED, ROOT)]
    #![export(tuning::DEPTH, Tile<16, 4>::CELLS, Tile<2, 2>::CELLS as SMALL, Color::Green, BEST)]

    #define WARP 32
    #define WARPS (THREADS / WARP)
    #define MASK 0xffffffff
    #define TURN (2 * M_PI)
    #define PEAK (-INFINITY)
    #ifdef __CUDA_ARCH__
    #define THIRD (1.0f / 3)
    #endif
    #ifndef UNRELATED
    #define UNRELATED 1
    #endif

    constexpr int THREADS = 128;
    constexpr size_t BYTES = THREADS * sizeof(float4);
    const long long BIG = -(1ll << 40);
    constexpr bool IS_WIDE = THREADS > 64.5;
    constexpr unsigned char LETTER = 'a';
    enum { LANES = 4, LATER };
    constexpr float EPSILON = 1e-5;
    constexpr double HEX = EPSILON * 3 + 1e-3f;
    constexpr int TRUNCATED = -2.75 * 2;
    constexpr double refine(double x, int steps) { return steps ? refine((x + 2 / x) / 2, steps - 1) : x; }
    constexpr auto ROOT = refine(1, 4);
    namespace tuning { constexpr short DEPTH = 3; }
    template <int M, int N> struct Tile { static constexpr int CELLS = M * N; };
    enum class Color : char { Red, Green };
    constexpr auto BEST = Color::Red;

    __global__ void copies(Color color, double* out) {
        double all[] = {EPSILON, TURN, THIRD, HEX, PEAK, ROOT, double(color) * UNRELATED};
        for (int i = 0; i < 7; i++) out[i] = all[i];
    }
}

#[test]
fn an_integer_keeps_its_value_and_its_type() {
    let all = (
        THREADS,
        WARPS,
        MASK,
        BYTES,
        BIG,
        IS_WIDE,
        LETTER,
        LATER,
        TRUNCATED,
        tuning::DEPTH,
    );
    assert_eq!(
        all,
        (128, 4, u32::MAX, 2048, -1 << 40, true, b'a', 5, -5, 3)
    );
    assert_eq!(
        type_name_of_val(&all),
        "(i32, i32, u32, usize, i64, bool, u8, i32, i32, i16)"
    );
    assert_eq!([LANES, CELLS, SMALL], [4, 64, 4]);
    assert_eq!([BEST, Green], [Color::Red, Color::Green]);
}

#[test]
fn a_float_has_the_bits_that_a_kernel_sees() -> Result<()> {
    let mut out = [0.0; 7];
    copies()
        .define("UNRELATED", 2)
        .emulate(one(), (Green, &mut out))?;
    assert_eq!(
        out,
        [
            EPSILON.into(),
            TURN,
            THIRD.into(),
            HEX,
            PEAK.into(),
            ROOT,
            2.0
        ]
    );
    assert_eq!(type_name_of_val(&(EPSILON, TURN, THIRD)), "(f32, f64, f32)");
    Ok(())
}

#[test]
fn a_condition_that_holds_on_all_of_the_blocks_gpus_does_no_harm() {
    cuda! {
        #![arch(sm_80)]
        #![export(STAGES)]
        #if __CUDA_ARCH__ >= 800
        constexpr int STAGES = 3;
        #else
        constexpr int STAGES = 1;
        #endif
    }
    assert_eq!(STAGES, 3);
}

/// No text that was read to find the value shows that it can change.
#[test]
fn a_value_that_drifts_unforeseen_refuses_the_compile() -> Result<()> {
    cuda! {
        #![nvrtc("-DFAST=0")]
        #![export(Steps<int>::COUNT)]
        template <class T> struct Steps { static constexpr int COUNT = 8; };
        #if FAST
        template <> struct Steps<int> { static constexpr int COUNT = 2; };
        #endif
        __global__ void count(int* out) { *out = Steps<int>::COUNT; }
    }
    let mut out = [0];
    count().emulate(one(), (&mut out,))?;
    assert_eq!(out, [COUNT]);
    let drifted = count().define("FAST", 1).emulate(one(), (&mut out,));
    assert_fails(drifted, &["Rust's copy of Steps<int>::COUNT is 8"]);
    Ok(())
}

#[test]
fn a_constant_need_not_be_a_plain_constexpr() {
    cuda! {
        #![export(SMALL, RATE, LETTER, EITHER, ON_DEVICE)]
        static const float SMALL = 1e-5f;
        const double RATE = 0.5;
        constexpr float HALF = 0.5f;
        #define LETTER (true ? 'a' : 'b')
        #define EITHER (true ? 1 : HALF)
        __device__ constexpr int ON_DEVICE = 4;
    }
    assert_eq!((SMALL, RATE, EITHER, ON_DEVICE), (1e-5, 0.5, 1.0f32, 4));
    assert_eq!(LETTER, b'a' as std::ffi::c_char);
}

#[cfg(target_os = "linux")]
#[test]
fn a_constant_can_have_128_bits() {
    cuda! {
        #![export(ALL_BITS)]
        constexpr unsigned __int128 ALL_BITS = ~(unsigned __int128)0;
    }
    assert_eq!(ALL_BITS, u128::MAX);
}
