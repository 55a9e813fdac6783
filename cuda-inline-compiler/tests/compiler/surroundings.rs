//! What a compile takes from the folders around it, and what it leaves there.

use crate::assert_has;
use crate::child::{Home, compiled, hit, request_for, run};
use cuda_inline_compiler::Version;
use std::fs;

#[test]
fn the_current_directory_affects_nothing() {
    let home = Home::new();
    fs::create_dir(home.path("src")).unwrap();
    for name in ["stray.h", "src/stray.h", "value.h", "src/main.rs"] {
        fs::write(home.path(name), "// stray").unwrap();
    }
    // The right cubin was compiled in another directory.
    home.run("").is(compiled, 0);
    for words in ["source=#include\"stray.h\"", "header=#include\"stray.h\""] {
        assert_has(&home.run(words).stderr, "open source file \"stray.h\"");
    }
}

#[test]
fn compiles_hits_and_failures_are_dumped() {
    let home = Home::new();
    let dump = |words: &str, to: &str| {
        let report = run(home.child(words).env("CUDA_INLINE_DUMP_DIR", home.path(to)));
        let dir = fs::read_dir(home.path(to))
            .unwrap()
            .next()
            .unwrap()
            .unwrap()
            .path();
        (report, move |name: &str| {
            String::from_utf8_lossy(&fs::read(dir.join(name)).unwrap()).into_owned()
        })
    };
    for (to, outcome) in [("cold", compiled as fn() -> String), ("warm", hit)] {
        let (report, read) = dump("label=../../up", to);
        report.is(outcome, 0);
        assert_eq!(read("source.cu"), request_for("").source);
        assert_has(&read("headers/value.h"), "value()");
        assert_has(&read("flags.txt"), "--gpu-architecture=sm_90\n");
        assert_has(&read("log.txt"), "registers");
        let has_lines = crate::toolkit().version() > Version::new(12, 0);
        assert_has(
            &read("kernel.ptx"),
            if has_lines {
                "\"src/main.rs\""
            } else {
                ".entry"
            },
        );
        assert!(read("kernel.cubin").starts_with("\x7fELF"));
    }
    let (_, read) = dump("source=bogus;", "failed");
    assert_has(&read("source.cu"), "bogus");
    assert_has(&read("log.txt"), "src/main.rs(3): error");
    run(home.child("").env("CUDA_INLINE_DUMP_DIR", home.entry())).is(hit, 1);
}
