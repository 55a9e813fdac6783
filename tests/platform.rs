//! C++ has the types of the platform that this program runs on, wherever it was built.
//!
//! It is a program of its own, so that a cross build has little to compile.

use std::ffi::{c_char, c_long};

use cuda_inline::{Grid, cuda, kernel, long2};

cuda! {
    #include <climits>
    #include <cstdint>

    struct Table {
        char seen[CHAR_MAX + 1];
        char cast[(char)-1 < 0 ? 1 : 2];
        long number;
        long2 pair;
        int_fast32_t fast;
    };

    __global__ void table(Table t, size_t n, ptrdiff_t d, int64_t i, long long* out) {
        *out = t.seen[CHAR_MAX] + t.number + t.pair.y + t.fast + n + d + i;
    }

    #if defined(_WIN32)
    __global__ void processor(short* out) { *out = 1; }
    #elif defined(__aarch64__)
    __global__ void processor(unsigned* out) { *out = 1; }
    #else
    __global__ void processor(int* out) { *out = 1; }
    #endif
}

#[kernel]
fn from_a_struct(t: Table, n: usize, out: &mut [i64]) {
    cuda! { out[0] = t.number + n; }
}

fn one() -> Grid {
    Grid::new(1, 1)
}

#[test]
fn layouts_and_signatures_are_the_targets() {
    let mut t = Table::default();
    assert_eq!(t.seen.len(), c_char::MAX as usize + 1);
    assert_eq!(t.cast.len(), 1 + usize::from(c_char::MIN == 0));
    assert_eq!(align_of::<long2>(), 2 * size_of::<c_long>());
    (t.seen[c_char::MAX as usize], t.number, t.pair.y, t.fast) = (1, -20, 300, 4000);
    let mut out = [0];
    let arguments = (t, 1 << 32, -(1 << 33), 1 << 34, &mut out);
    table().emulate(one(), arguments).unwrap();
    assert_eq!(out, [4281 + (3 << 32)]);
    from_a_struct().emulate(one(), (t, 27, &mut out)).unwrap();
    assert_eq!(out, [7]);
}

/// A launch has the compiler confirm the size and the alignment of each.
#[test]
fn bases_and_bit_fields_are_laid_out_as_the_target_does() {
    cuda! {
        struct Head { long long key; int count; __device__ Head() {} };
        struct Derived : Head { int tag; };
        struct Mixed { char a : 3; int b : 3; char c; };
        struct Alike { int a : 3; unsigned b : 3; char c; int d : 3; };
        struct Spilt { int a : 30; int b : 3; char c; };
        struct Unnamed { char a; int : 3; char c; };
        struct Stray { char a; int : 0; char c; };
        struct Closed { char a : 2; int : 0; char c; };
        union Either { int a : 3; long long : 0; char c; };
        #pragma pack(push, 1)
        struct Packed { char a; int b : 3; char c; };
        #pragma pack(pop)
        struct All { Derived a; Mixed b; Alike c; Spilt d; Unnamed e; Stray f; Closed g; Either h; Packed i; };
        __global__ void measure(const All* all, size_t* out) { *out = sizeof *all; }
    }
    let mut out = [0];
    measure()
        .emulate(one(), (&[All::default()], &mut out))
        .unwrap();
    assert_eq!(out, [size_of::<All>()]);
    let expected = if cfg!(windows) { [24, 12] } else { [16, 4] };
    assert_eq!([size_of::<Derived>(), size_of::<Mixed>()], expected);
}

#[test]
fn predefined_macros_are_the_targets() {
    #[cfg(windows)]
    let mut out = [0i16];
    #[cfg(all(not(windows), target_arch = "aarch64"))]
    let mut out = [0u32];
    #[cfg(all(not(windows), not(target_arch = "aarch64")))]
    let mut out = [0i32];
    processor().emulate(one(), (&mut out,)).unwrap();
    assert_eq!(out, [1]);
}

#[cfg(not(all(windows, cross_built)))]
#[test]
fn embedded_code_has_the_targets_char_and_long() {
    cuda! {
        #![embed(sm_80)]
        __global__ void widen(const char* text, long* out) { out[1] = *text; }
    }
    let compiled = widen().compile("sm_80").unwrap();
    assert_eq!(compiled.origin(), cuda_inline::Origin::Embedded);
    let sign = if c_char::MIN == 0 { 'u' } else { 's' };
    let expected = [
        format!("ld.global.{sign}8"),
        format!("+{}]", size_of::<c_long>()),
    ];
    let ptx = compiled.ptx();
    assert!(expected.iter().all(|it| ptx.contains(it)), "{ptx}");
}
