//! Parsed headers: they are used again, never when stale, and never from a disk.

use std::fs;
use std::path::Path;
use std::process;

use cuda_inline_compiler::{Artifact, Header, Request, Toolkit, compile};

use crate::child::{Home, digest, run};
use crate::workers::children_of;
use crate::{arch, assert_has, define, failure, install, request, with_flags};

const WITH_CUB: &str = "#line 1 \"src/main.rs\"
#include <cub/warp/warp_reduce.cuh>
#include \"/own.h\"
namespace { __device__ int calls; }
__global__ void k(int* y) {
    __shared__ cub::WarpReduce<int>::TempStorage storage;
    *y = cub::WarpReduce<int>(storage).Sum(*y) + TILE + own() + calls++;
}";

/// Runs in a child.
pub fn play(role: &str) {
    match role {
        "variants" => variants(),
        "last-variant" => println!("\n@ {}", digest(&variant(222, 333).cubin)),
        "edits" => edits(),
        _ => panic!("no role is called {role}"),
    }
}

fn variant(tile: u32, own: u32) -> Artifact {
    let mut request = request(WITH_CUB);
    request.defines.push(define("TILE", &tile.to_string()));
    let own = format!("inline int own() {{ return {own}; }}");
    request.headers.push(Header::new("/own.h", own));
    compile(&request).unwrap()
}

/// How often this process's one worker has read from a file.
fn reads() -> u64 {
    let [worker] = &children_of(process::id())[..] else {
        panic!("not one worker")
    };
    let counts = fs::read_to_string(worker.join("io")).unwrap();
    let count = counts.lines().find_map(|it| it.strip_prefix("syscr: "));
    count.unwrap().parse().unwrap()
}

fn variants() {
    assert_eq!(variant(1, 2).warnings(), []);
    let first = reads();
    let second = variant(222, 333);
    assert_has(&second.ptx, "555");
    assert!(reads() - first < first / 10, "the headers were read again");
    println!("\n@ {}", digest(&second.cubin));

    let (log, _) = failure(&request(&WITH_CUB.replace("\"/own.h\"", "<stdint.h>")));
    assert_has(
        &log,
        "src/main.rs(6): error: identifier \"TILE\" is undefined",
    );
}

#[test]
fn a_second_variant_reads_no_header_and_compiles_as_if_it_were_the_first() {
    let home = Home::new();
    // Without a place for temporary files, any would be an error.
    let second = run(home
        .child("reuse=variants")
        .env("TMPDIR", home.path("absent")));
    assert_eq!(second.lines, home.run("reuse=last-variant").lines);
    assert_eq!(fs::read_dir(home.path("")).unwrap().count(), 0);
}

const OWN_LIBRARY: &str = "#include <cub/own.cuh>\n__global__ void k(int* y) { *y = cub::value; }";

fn write_library(path: &Path, value: u32) {
    let text = format!(
        "#pragma once\n#include <nested.h>\n#ifndef _OFFSET\n#define _OFFSET 0\n#endif\n\
         namespace cub {{ const int value = {value} + NESTED + _OFFSET + __CUDA_ARCH__; }}"
    );
    fs::write(path, text).unwrap();
}

fn edits() {
    let library = Toolkit::all()[0].root().join("include/cub/own.cuh");
    let gives = |request: Request, nested: u32, value: u32| {
        let headers = vec![Header::new("nested.h", format!("#define NESTED {nested}"))];
        let artifact = compile(&Request { headers, ..request }).unwrap();
        assert_has(&artifact.ptx, &format!(", {value};"));
        assert_eq!(artifact.warnings(), []);
    };
    write_library(&library, 10_000);
    gives(request(OWN_LIBRARY), 1, 10_901);
    gives(request(OWN_LIBRARY), 2, 10_902);
    gives(with_flags(OWN_LIBRARY, &["-D_OFFSET=30"]), 2, 10_932);
    gives(
        request(&format!("#define _OFFSET 40\n{OWN_LIBRARY}")),
        2,
        10_942,
    );
    let older = Request {
        arch: arch("sm_80"),
        ..request(OWN_LIBRARY)
    };
    gives(older, 2, 10_802);
    gives(request(OWN_LIBRARY), 2, 10_902);
    write_library(&library, 20_000);
    gives(request(OWN_LIBRARY), 2, 20_902);
    println!("\n@ fresh");
}

#[test]
fn no_change_is_hidden_by_parsed_headers() {
    let home = Home::new();
    install::nvrtc(&home.path("cuda/lib"), false);
    fs::create_dir_all(home.path("cuda/include/cub")).unwrap();
    fs::write(home.path("cuda/include/cuda_runtime_api.h"), "").unwrap();
    let mut child = home.child("reuse=edits");
    let report = run(child.env("CUDA_INLINE_TOOLKIT", home.path("cuda")));
    assert_eq!(report.lines, ["fresh"]);
}
