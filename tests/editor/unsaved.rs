//! `scripts/test-editor` also renames each `SAVED_` macro in the editor alone. The plain number must
//! keep its meaning, and the others must cause no error.

use crate::one;

cuda_inline::cuda! {
    #define SAVED_COUNT 3
    #define SAVED_WIDE unsigned long long
    __global__ void widen(SAVED_WIDE* out, SAVED_WIDE value) { *out = value; }

    struct Triple { int values[SAVED_COUNT]; };
    __global__ void first(Triple triple, int* out) { *out = triple.values[0]; }
}

#[test]
fn macros_that_are_being_edited() {
    let (mut wide, mut out) = ([0u64], [0]);
    widen().emulate(one(), (&mut wide, 5u64)).unwrap();
    let kernel = first(); // is FirstKernel
    let values = Triple::default().values; // is [i32; 3]
    let triple = Triple {
        values: values.map(|it| it + 1),
    };
    kernel.emulate(one(), (triple, &mut out)).unwrap();
    assert_eq!((wide, out), ([5], [1]));
}
