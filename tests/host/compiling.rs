//! `compile`, embedding, programs, and the compiler's confirmation of what Rust assumes.

use std::time::SystemTime;

use cuda_inline::__private::{Block, Declared};
use cuda_inline::{Error, Origin, Program, Result, cuda};
use cuda_inline_model::block::{self, Claim, FieldClaim};

use crate::assert_fails;

cuda! {
    #![nvrtc("-DNONCE=0")]
    __global__ void staged(float* x) {
        __shared__ float tile[64];
        tile[threadIdx.x] = NONCE;
        __syncthreads();
        *x = tile[0];
    }
    __global__ void parent(float* x) { staged<<<1, 64>>>(x); }
}

cuda! {
    #![arch(sm_90a)]
    __global__ void hopper() { asm volatile("wgmma.fence.sync.aligned;"); }
}

cuda! {
    #![embed(sm_80)]
    #![instance("shipped<Item>")]
    struct Item { int id; float* data; };
    template <class T> __global__ void shipped(T* x) { x[0] = x[1]; }
}

#[test]
fn a_second_compile_comes_from_the_disk() -> Result<()> {
    let kernel = staged().define(
        "NONCE",
        SystemTime::UNIX_EPOCH.elapsed().unwrap().as_nanos(),
    );
    let (first, second) = (kernel.compile("sm_90")?, kernel.compile("sm_90")?);
    assert_eq!(
        (first.origin(), second.origin()),
        (Origin::Compiler, Origin::Disk)
    );
    assert!(first.cubin().starts_with(b"\x7fELF") && first.cubin() == second.cubin());
    assert_eq!(second.resources().shared_bytes, 256);
    assert!(second.resources().registers > 0);
    assert_fails(kernel.compile("hopper"), &["hopper", "sm_"]);
    Ok(())
}

#[test]
fn a_child_launch_is_linked() -> Result<()> {
    let compiled = parent().compile("sm_90")?;
    assert!(compiled.resources().registers > 0);
    assert_eq!(compiled.ptx().matches(".entry").count(), 2);
    Ok(())
}

#[test]
fn kernels_share_one_copy_of_a_linked_library() -> Result<()> {
    cuda! {
        #![instance()]
        #![link("files/counter.ptx")]
        extern "C" __device__ int next_ticket();
        __global__ void first(int* x) { x[0] = next_ticket(); }
        __global__ void second(int* x) { x[1] = next_ticket(); }
        template <int N> __global__ void unlisted(int* x) { x[N] = next_ticket(); }
    }
    assert!(first().compile("sm_90")?.cubin() == second().compile("sm_90")?.cubin());
    // Most libraries hold no variable, so this is not refused.
    unlisted::<2>().compile("sm_90")?;
    Ok(())
}

#[test]
fn arch_chooses_the_target() -> Result<()> {
    assert!(hopper().compile("sm_90")?.ptx().contains(".target sm_90a"));
    assert_fails(hopper().compile("sm_80"), &["sm_90a", "sm_80"]);
    Ok(())
}

#[test]
fn an_embedded_cubin_serves_what_it_fits() -> Result<()> {
    assert_eq!(
        shipped::<Item>().compile("sm_86")?.origin(),
        Origin::Embedded
    );
    assert_ne!(
        shipped::<Item>().compile("sm_90")?.origin(),
        Origin::Embedded
    );
    assert_ne!(
        shipped::<i32>().compile("sm_80")?.origin(),
        Origin::Embedded
    );
    Ok(())
}

/// Compiles `text` as a faulty parser might have described it.
fn misread(text: &str, parameter: &str, claims: Vec<Claim>) -> Result<()> {
    let kernel = block::Kernel {
        name: "k".to_owned(),
        spelling: "::k".to_owned(),
        parameters: vec![block::Parameter {
            is_unseen: false,
            name: "x".to_owned(),
            spelling: parameter.to_owned(),
        }],
        needs: block::Needs {
            claims: (0..claims.len()).collect(),
            ..Default::default()
        },
        ..Default::default()
    };
    let files = vec![block::File {
        text: text.to_owned(),
        ..Default::default()
    }];
    let encoded = block::Block {
        files,
        kernels: vec![kernel],
        claims,
        ..Default::default()
    }
    .encode();
    let block = Box::leak(Box::new(Block::new(encoded.leak(), [0; 32], &[])));
    Box::leak(Box::new(Declared::new(block, 0)))
        .plain()
        .compile("sm_90")
        .map(drop)
}

#[test]
fn a_wrong_signature_is_refused() -> Result<()> {
    misread("__global__ void k(double* x) {}", "double*", Vec::new())?;
    for text in [
        "__global__ void k(double* x) {}",
        "#define float double\n__global__ void k(float* x) {}",
    ] {
        assert_fails(
            misread(text, "float*", Vec::new()),
            &["Rust passes (float* x)", "sees (double*)"],
        );
    }
    Ok(())
}

#[test]
fn a_wrong_layout_is_refused() -> Result<()> {
    let field = |name: &str, spelling: &str, offset| FieldClaim {
        name: name.to_owned(),
        spelling: spelling.to_owned(),
        offset,
    };
    let fields = vec![field("a", "int", 0), field("b", "char", 4)];
    let claim = Claim {
        spelling: "::S".to_owned(),
        size: 8,
        align: Some(4),
        fields,
        ..Default::default()
    };
    let read = |members: &str| {
        misread(
            &format!("struct S {{ {members} }}; __global__ void k(S x) {{}}"),
            "::S",
            vec![claim.clone()],
        )
    };
    read("int a; char b;")?;
    assert_fails(read("int a; char b; int c;"), &["takes 8 bytes"]);
    assert_fails(read("alignas(8) int a; char b;"), &["aligned to 4"]);
    assert_fails(read("float a; char b;"), &["S::a is of type int"]);
    assert_fails(read("char b; int a;"), &["S::a is at offset 0"]);
    assert_fails(
        read("int a; char b, in_the_padding;"),
        &["does not confirm"],
    );
    let opaque = Claim {
        spelling: "::S".to_owned(),
        size: 8,
        ..Default::default()
    };
    let text = "struct S { __device__ virtual void f() {} }; __global__ void k(S x) {}";
    assert_fails(misread(text, "::S", vec![opaque]), &["bit by bit"]);
    Ok(())
}

#[test]
fn a_program_is_compiled_once_however_many_threads_ask() -> Result<()> {
    let nonce = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_nanos();
    let program = Program::new(format!(
        "namespace ns {{ template <int N> __global__ void k(int* x) {{ *x = N; }} }} // {nonce}"
    ));
    let kernel = program.kernel("ns::k<4>")?;
    let origins = std::thread::scope(|scope| {
        let threads = [(); 4].map(|()| scope.spawn(|| kernel.compile("sm_90").unwrap().origin()));
        threads.map(|thread| thread.join().unwrap())
    });
    assert_eq!(
        origins
            .iter()
            .filter(|&&origin| origin == Origin::Compiler)
            .count(),
        1,
        "{origins:?}"
    );
    Ok(())
}

#[test]
fn a_programs_hash_covers_its_headers_and_flags() -> Result<()> {
    let program = || Program::new("__global__ void k() {}");
    let hash = |program: Program| Result::<_>::Ok(program.kernel("k")?.source_hash());
    let flagged = hash(program().flags(["-DA", "-DB"]))?;
    assert_eq!(flagged, hash(program().flags(["-DA"]).flags(["-DB"]))?);
    assert_ne!(flagged, hash(program().flags(["-DA", "-DC"]))?);
    assert_ne!(flagged, hash(program().header("-DA", "-DB"))?);
    assert_ne!(hash(program())?, hash(program().header("a.h", ""))?);
    Ok(())
}

#[test]
fn a_program_refuses_bad_names_and_large_parameters() -> Result<()> {
    let program = Program::new("__global__ void k() {}");
    for name in [
        "",
        "1k",
        "k()",
        "k<",
        "k<1>x",
        "k<1>, j<2>",
        "k; #include <x>",
        "a:::b",
        "k\0",
    ] {
        assert!(
            matches!(program.kernel(name), Err(Error::Invalid { .. })),
            "{name:?}"
        );
    }
    assert_fails(program.kernel("absent")?.compile("sm_90"), &["absent"]);
    program.kernel("k")?.compile("sm_90")?;
    let large = Program::new("struct L { char bytes[40000]; }; __global__ void k(L l) {}");
    assert_fails(large.kernel("k")?.compile("sm_90"), &["40000", "32764"]);
    Ok(())
}
