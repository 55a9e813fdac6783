use crate::{Machine, Run, assert_has};
use cuda_inline_compiler::{Cache, Request};
use std::fs;

#[test]
fn info_counts_and_clean_removes_only_entries() {
    let machine = Machine::new();
    let info = || machine.tool(&["cache", "info"]).succeeds();
    assert_has(&info(), &["total     0 entries", "limit     2.00 GiB"]);

    let cache = Cache::at(machine.path("cache"));
    for (name, arch) in [("a", "sm_80"), ("b", "sm_80"), ("a", "sm_90")] {
        let request = Request::new(
            name,
            arch.parse().unwrap(),
            format!("__global__ void {name}() {{}}"),
        );
        cache.fetch(&request, None).unwrap();
    }
    fs::write(machine.path("cache/notes"), "").unwrap();
    assert_has(
        &info(),
        &[
            "total     3 entries",
            "sm_80     2 entries",
            "sm_90     1 entry",
        ],
    );

    assert_has(
        &machine.tool(&["cache", "clean"]).succeeds(),
        &["removed 3 entries"],
    );
    assert_has(&info(), &["total     0 entries"]);
    assert!(machine.path("cache/notes").exists());
}

#[test]
fn info_says_why_the_cache_is_off() {
    let info = Machine::new()
        .tool(&["cache", "info"])
        .env("CUDA_INLINE_CACHE_MAX_SIZE", "0")
        .succeeds();
    assert_has(&info, &["off", "CUDA_INLINE_CACHE_MAX_SIZE is 0"]);
}
