//! Saying what happens, through `CUDA_INLINE_LOG` and the `log` facade.

use std::fmt::Arguments;
use std::io::{self, Write};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

const TARGET: &str = "cuda_inline";

static PRINTS: LazyLock<bool> = LazyLock::new(|| {
    let value = std::env::var("CUDA_INLINE_LOG").unwrap_or_default();
    !["", "0", "off", "false"].contains(&value.as_str())
});

/// Prints an event if `CUDA_INLINE_LOG` is set, and passes it to the `log` facade at debug level.
pub fn event(args: Arguments) {
    log::debug!(target: TARGET, "{args}");
    if *PRINTS {
        print(args);
    }
}

/// Whether anybody would see an event, for those that take work to describe.
pub(crate) fn enabled() -> bool {
    *PRINTS || log::log_enabled!(target: TARGET, log::Level::Debug)
}

/// Warns, through the application's logger if it has one, unless `warned` says that we have.
pub fn warn_once(warned: &AtomicBool, args: Arguments) {
    if warned.swap(true, Ordering::Relaxed) {
        return event(args);
    }
    log::warn!(target: TARGET, "{args}");
    if *PRINTS || log::max_level() == log::LevelFilter::Off {
        print(format_args!("warning: {args}"));
    }
}

fn print(args: Arguments) {
    // One write keeps the lines of several processes apart, and a closed stderr must not panic.
    let _ = io::stderr().write_all(format!("cuda-inline: {args}\n").as_bytes());
}
