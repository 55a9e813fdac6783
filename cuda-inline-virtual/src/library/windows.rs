//! Loads a DLL under the driver's name.
//!
//! cudarc opens `cuda.dll` by name before it tries NVIDIA's. Windows answers with a DLL of that name
//! if one is loaded already, wherever it came from.

use std::sync::atomic::{AtomicUsize, Ordering};

use cuda_inline_compiler::ProgramFile;
use cudarc::driver::sys;
use libloading::os::windows::Library;

use super::{Obstacle, Symbol, pe};

const NAME: &str = "cuda.dll";
const REAL_NAME: &str = "nvcuda.dll";

pub(crate) fn load(symbols: &[Symbol]) -> Result<(), Obstacle> {
    if !cfg!(target_arch = "x86_64") {
        return Err(Obstacle::Platform);
    } else if is_loaded(NAME) || is_loaded(REAL_NAME) {
        return Err(Obstacle::InUse);
    }
    let names = Vec::from_iter(symbols.iter().map(|it| it.name));
    let file = ProgramFile::holding(NAME, &pe::build(NAME, &names));
    let file = file.map_err(|error| Obstacle::Loader(error.to_string()))?;
    // SAFETY: it is our own image, which has no initialiser, and has a slot for each symbol.
    let ours = unsafe {
        let ours = Library::new(file.path()).map_err(refused)?;
        let slots = *ours.get::<*const AtomicUsize>(pe::SLOTS).map_err(refused)?;
        for (index, symbol) in symbols.iter().enumerate() {
            (*slots.add(index)).store(symbol.address, Ordering::Release);
        }
        ours
    };

    // NVIDIA's import library opens the driver only at the first call, so only a call shows that
    // cudarc is linked with it.
    // SAFETY: the version is writable.
    let status = unsafe { sys::cuDriverGetVersion(&mut 0) };
    if status.result().is_err() || is_loaded(REAL_NAME) {
        return Err(Obstacle::Linked);
    }
    // It stays loaded for good.
    ours.into_raw();
    Ok(())
}

fn is_loaded(name: &str) -> bool {
    Library::open_already_loaded(name).is_ok()
}

fn refused(error: libloading::Error) -> Obstacle {
    Obstacle::Loader(
        std::error::Error::source(&error)
            .unwrap_or(&error)
            .to_string(),
    )
}
