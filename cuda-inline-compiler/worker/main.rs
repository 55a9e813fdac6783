//! A worker process: it answers the library's calls into NVIDIA's libraries, one at a time.
//!
//! It is a program of its own, so that it runs none of the application's code. It may use nothing
//! but `std`, and every user builds it, so whatever the library can do is left to that.

#[cfg(target_os = "linux")]
#[path = "linux.rs"]
mod os;

#[cfg(target_os = "linux")]
#[path = "../src/native/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the library is the other half")]
mod native;

#[cfg(target_os = "linux")]
mod precompiled;

#[cfg(target_os = "linux")]
mod serve;

#[cfg(target_os = "linux")]
use os::Library;

fn main() {
    #[cfg(target_os = "linux")]
    serve::until_hung_up();
}
