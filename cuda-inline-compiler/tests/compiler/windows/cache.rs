//! The cache where an open file can stand in the way of a rename or a removal.

use std::fs::{self, File};
use std::os::windows::fs::OpenOptionsExt;

use crate::child::{Home, compiled, files, hit, run};

#[test]
fn the_default_folder_is_the_users_own() {
    let home = Home::new();
    run(home.child("").env_remove("CUDA_INLINE_CACHE_DIR")).is(compiled, 0);
    assert_eq!(files(&home.path("cuda-inline"), "entry").len(), 1);
}

/// A virus scanner or a backup may open it so.
#[test]
fn an_entry_that_is_held_open_costs_a_compile_and_leaves_nothing() {
    let home = Home::new();
    home.run("");
    let held = File::options().read(true).share_mode(0).open(home.entry());
    home.run("").is(compiled, 1);
    assert_eq!(fs::read_dir(home.path("cache/sm_90")).unwrap().count(), 1);
    drop(held.unwrap());
    home.run("").is(hit, 0);
}
