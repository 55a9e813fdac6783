//! Host code beside kernels, where Rust's side matters. `tests/nvcc` has the cases where it does not.

use cuda_inline::{Result, cuda};

use crate::{assert_fails, one};

cuda! { #![instance()] r#"
    #include <iostream>
    struct Head { long long key; int count; Head() { std::cout << "made"; } };
    struct Item : Head { int tag; };
    struct Owner { int held; ~Owner() { std::cout << "gone"; } };
    static int rows(short) { std::cout << 1; return 1; }
    __device__ int rows(int) { return 2; }
    __global__ void tag_of(const Item* items, Owner owner, int* out) { *out = items[1].tag + owner.held + rows(0); }
    template <class T> __global__ void rows_of(T* out) { *out = rows(*out); }

    #ifndef SCALE
    #define SCALE 2
    #endif
    #ifndef OFFSET
    #define OFFSET 0
    #endif
    #if __CUDA_ARCH__ >= 900
    #define GENERATION 9
    #else
    #define GENERATION 8
    #endif
    #define WITH_LAUNCHER(name) \
        __global__ void name(int* out) { *out = SCALE * GENERATION; } \
        void launch_##name(int* out) { name<<<1, 1>>>(out); }
    WITH_LAUNCHER(stamped)
    __global__ void offset(int* out) { *out = OFFSET; }
"# }

#[test]
fn host_members_decide_the_layout_that_rust_gets() -> Result<()> {
    assert_eq!(size_of::<Item>(), if cfg!(windows) { 24 } else { 16 });
    let mut items = [Item::default(); 2];
    items[1].tag = 30;
    let mut out = [0];
    tag_of().emulate(one(), (&items, Owner { held: 10 }, &mut out))?;
    assert_eq!(out, [42]);
    Ok(())
}

#[test]
fn an_instance_that_selects_host_code_says_what_was_dropped() {
    let result = rows_of::<i16>().emulate(one(), (&mut [0],));
    assert_fails(
        result,
        &["rows(short)", "`rows` at", "mark it `__device__`"],
    );
}

#[test]
fn a_macro_call_that_also_gives_host_code_still_depends_on_the_gpu() -> Result<()> {
    let mut out = [0];
    stamped().emulate(one(), (&mut out,))?;
    assert_eq!(out, [16]);
    assert!(stamped().compile("sm_90")?.ptx().contains(", 18;"));
    Ok(())
}

#[test]
fn a_define_is_refused_where_a_macro_call_would_ignore_it() -> Result<()> {
    let mut out = [0];
    let ignored = stamped().define("SCALE", 3).emulate(one(), (&mut out,));
    assert_fails(ignored, &["SCALE", "a macro of its own"]);
    offset().define("OFFSET", 5).emulate(one(), (&mut out,))?;
    assert_eq!(out, [5]);
    Ok(())
}
