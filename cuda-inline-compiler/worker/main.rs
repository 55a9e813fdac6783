//! A worker process: it answers the library's calls into NVIDIA's libraries, one at a time.
//!
//! It is a program of its own, so that it runs none of the application's code. It may use nothing
//! but `std`, and every user builds it, so whatever the library can do is left to that.

#[cfg(any(target_os = "linux", windows))]
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;

#[cfg(any(target_os = "linux", windows))]
#[path = "../src/native/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the library is the other half")]
mod native;

#[cfg(target_os = "linux")]
mod precompiled;

#[cfg(any(target_os = "linux", windows))]
mod serve;

#[cfg(any(target_os = "linux", windows))]
use os::Library;

fn main() {
    #[cfg(any(target_os = "linux", windows))]
    serve::until_hung_up();
}
