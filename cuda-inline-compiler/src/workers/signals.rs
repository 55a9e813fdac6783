//! Keeps the application's signal handlers across compiles in its own process.
//!
//! While its front end runs, NVRTC handles SIGINT and SIGTERM and ignores SIGXFSZ. It puts the old
//! handlers back without their flags and masks, and when two compiles overlap, the second can
//! "restore" those of the first. So the first compile to start saves them, and the last restores.

use std::sync::{Mutex, PoisonError};

/// The number of compiles under way, and the handlers from before the first.
static STATE: Mutex<(usize, Vec<os::Handler>)> = Mutex::new((0, Vec::new()));

/// Restores the handlers when the last one is dropped.
pub(super) struct Saved(());

impl Saved {
    pub fn now() -> Saved {
        let (compiles, handlers) = &mut *STATE.lock().unwrap_or_else(PoisonError::into_inner);
        if *compiles == 0 {
            *handlers = os::Handler::all();
        }
        *compiles += 1;
        Saved(())
    }
}

impl Drop for Saved {
    fn drop(&mut self) {
        let (compiles, handlers) = &mut *STATE.lock().unwrap_or_else(PoisonError::into_inner);
        *compiles -= 1;
        if *compiles == 0 {
            handlers.iter().for_each(os::Handler::restore);
        }
    }
}

#[cfg(unix)]
mod os {
    use std::ffi::{CStr, c_int};
    use std::{mem, ptr};

    pub struct Handler {
        signal: c_int,
        action: libc::sigaction,
    }

    impl Handler {
        pub fn all() -> Vec<Handler> {
            [libc::SIGINT, libc::SIGTERM, libc::SIGXFSZ]
                .map(Handler::current)
                .into()
        }

        fn current(signal: c_int) -> Handler {
            // SAFETY: all zeroes is a valid `sigaction`, and a null new action only reads.
            unsafe {
                let mut action = mem::zeroed();
                libc::sigaction(signal, ptr::null(), &mut action);
                Handler { signal, action }
            }
        }

        /// Reinstalls this handler, unless the application has since chosen another.
        pub fn restore(&self) {
            let current = Handler::current(self.signal).action.sa_sigaction;
            if [self.action.sa_sigaction, libc::SIG_IGN].contains(&current) || is_nvidias(current) {
                // SAFETY: the action is one that the kernel gave us for this signal.
                unsafe { libc::sigaction(self.signal, &self.action, ptr::null_mut()) };
            }
        }
    }

    fn is_nvidias(handler: libc::sighandler_t) -> bool {
        // SAFETY: `dladdr` takes any address, and on success gives a C string or null.
        let library = unsafe {
            let mut info: libc::Dl_info = mem::zeroed();
            if libc::dladdr(handler as *const _, &mut info) == 0 || info.dli_fname.is_null() {
                return false;
            }
            CStr::from_ptr(info.dli_fname).to_string_lossy()
        };
        library.contains("libnvrtc") || library.contains("libnvJitLink")
    }
}

/// Windows has no flags or masks to lose, and its console handlers are a separate chain.
#[cfg(not(unix))]
mod os {
    pub struct Handler;

    impl Handler {
        pub fn all() -> Vec<Handler> {
            Vec::new()
        }

        pub fn restore(&self) {}
    }
}
