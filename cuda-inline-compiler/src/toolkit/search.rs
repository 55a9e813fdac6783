//! The search for toolkits, which goes no further than it must and is shared by the process.

use super::platform::Platform;
use super::{SETUP, Toolkit, layout, places};
use crate::folders::env_path;
use crate::{Error, PerProcess};
use std::sync::{Arc, Mutex, PoisonError};

struct Search {
    found: Vec<Arc<Toolkit>>,
    rest: Box<dyn Iterator<Item = Toolkit> + Send>,
}

static SEARCH: PerProcess<Mutex<Option<Search>>> = PerProcess::new();

/// The toolkits in search order, each looked for only when it is asked for.
pub(super) fn toolkits() -> impl Iterator<Item = Arc<Toolkit>> {
    (0..).map_while(nth)
}

fn nth(index: usize) -> Option<Arc<Toolkit>> {
    let mut slot = SEARCH.get().lock().unwrap_or_else(PoisonError::into_inner);
    let search = slot.get_or_insert_with(|| Search {
        found: Vec::new(),
        rest: Box::new(places::all().flat_map(|place| layout::toolkits_in(&place, Platform::HOST))),
    });
    while search.found.len() <= index {
        let Some(toolkit) = search.rest.next() else {
            // A process that found nothing looks again, as the user may have installed one since.
            slot.take_if(|search| search.found.is_empty());
            return None;
        };
        // `/usr/local/cuda` is usually a link to a folder that is searched as well.
        let same = |known: &Arc<Toolkit>| {
            known.nvrtc.stamp == toolkit.nvrtc.stamp
                && known.version == toolkit.version
                && known.headers.len() >= toolkit.headers.len()
        };
        if !search.found.iter().any(same) {
            search.found.push(Arc::new(toolkit));
        }
    }
    Some(search.found[index].clone())
}

pub(super) fn not_found() -> Error {
    let mut message =
        "cannot find NVRTC, the CUDA compiler library (12.0 or later); looked in:\n".to_owned();
    for place in places::all() {
        message += &format!("  {} ({})\n", place.root.display(), place.found_by);
    }
    message += &match env_path(places::PINNED) {
        Some(_) => format!(
            "set CUDA_INLINE_TOOLKIT to a CUDA toolkit or a `pip install --target` folder, or \
             unset it and run `{SETUP}`"
        ),
        None => {
            format!("to install it, run `{SETUP}`, or set CUDA_INLINE_TOOLKIT to a CUDA toolkit")
        }
    };
    message += "\n(`cargo install --path cargo-cuda-inline`, in cuda-inline's repository, adds that command)";
    Error::NoToolkit(message)
}
