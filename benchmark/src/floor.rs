//! The floor: NVRTC and the driver, called by hand with nothing around them.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::fs;
use std::ptr::{null, null_mut};

use anyhow::{Context, Result, ensure};
use cuda_inline_compiler::{Arch, Toolkit, Version};
use cudarc::driver::sys::{self, CUfunction, CUstream};
use libloading::Library;

use crate::machine::Machine;

/// How many elements each saxpy adds.
pub const LENGTH: i32 = 256;

type Program = *mut c_void;
type Texts = *const *const c_char;
type Create =
    unsafe extern "C" fn(*mut Program, *const c_char, *const c_char, c_int, Texts, Texts) -> c_int;
type Compile = unsafe extern "C" fn(Program, c_int, Texts) -> c_int;
type Get<T> = unsafe extern "C" fn(Program, *mut T) -> c_int;
type Destroy = unsafe extern "C" fn(*mut Program) -> c_int;

/// The paths and flags that someone calling NVRTC by hand would have written down.
pub struct Recipe {
    libraries: [std::path::PathBuf; 2],
    flags: Vec<CString>,
}

impl Recipe {
    pub fn of(machine: &Machine) -> Result<Recipe> {
        Recipe::new(&*machine.toolkit()?, machine.arch)
    }

    /// The same, with the folders of the toolkit's headers.
    pub fn with_headers(machine: &Machine) -> Result<Recipe> {
        let mut recipe = Recipe::of(machine)?;
        for folder in machine.toolkit()?.include_dirs() {
            recipe
                .flags
                .push(CString::new(format!("-I{}", folder.display()))?);
        }
        Ok(recipe)
    }

    fn new(toolkit: &Toolkit, arch: Arch) -> Result<Recipe> {
        let (nvrtc, version) = (toolkit.nvrtc_path(), toolkit.version());
        let builtins = format!("libnvrtc-builtins.so.{version}");
        let builtins = fs::canonicalize(nvrtc.with_file_name(&builtins))
            .with_context(|| format!("there is no {builtins} beside {}", nvrtc.display()))?;
        let mut flags = vec![CString::new(format!("--gpu-architecture={arch}"))?];
        if version >= Version::new(12, 9) {
            flags.push(c"--no-cache".into());
        }
        Ok(Recipe {
            libraries: [builtins, nvrtc.to_owned()],
            flags,
        })
    }

    pub fn load(self) -> Result<Nvrtc> {
        // NVRTC opens its builtins by their bare name, which works once they are loaded. Both are
        // leaked, since unloading is no part of a start.
        // SAFETY: loading runs NVRTC's initialisers, as any use of it does.
        let open = |path| unsafe { Library::new(path) }.map(|it| &*Box::leak(Box::new(it)));
        open(&self.libraries[0])?;
        Ok(Nvrtc {
            library: open(&self.libraries[1])?,
            flags: self.flags,
        })
    }
}

pub struct Nvrtc {
    library: &'static Library,
    flags: Vec<CString>,
}

impl Nvrtc {
    pub fn cubin(&self, source: &str) -> Result<Vec<u8>> {
        let (source, library) = (CString::new(source)?, self.library);
        let flags: Vec<_> = self.flags.iter().map(|flag| flag.as_ptr()).collect();
        let check = |status| {
            ensure!(status == 0, "NVRTC failed with status {status}");
            Ok(())
        };
        // SAFETY: the types are those of `nvrtc.h`, and the cubin gets the room that NVRTC asks for.
        unsafe {
            let create = library.get::<Create>("nvrtcCreateProgram")?;
            let compile = library.get::<Compile>("nvrtcCompileProgram")?;
            let get_size = library.get::<Get<usize>>("nvrtcGetCUBINSize")?;
            let get_cubin = library.get::<Get<u8>>("nvrtcGetCUBIN")?;
            let destroy = library.get::<Destroy>("nvrtcDestroyProgram")?;

            let (mut program, mut size) = (null_mut(), 0);
            check(create(
                &mut program,
                source.as_ptr(),
                null(),
                0,
                null(),
                null(),
            ))?;
            check(compile(program, flags.len() as c_int, flags.as_ptr()))?;
            check(get_size(program, &mut size))?;
            let mut cubin = vec![0; size];
            check(get_cubin(program, cubin.as_mut_ptr()))?;
            check(destroy(&mut program))?;
            Ok(cubin)
        }
    }
}

/// The saxpy kernel in the driver. It is never unloaded.
#[derive(Clone, Copy)]
pub struct Saxpy(CUfunction);

// SAFETY: the driver lets any thread use a function.
unsafe impl Sync for Saxpy {}

const NAME: &CStr = c"saxpy";

impl Saxpy {
    /// Loads it into the current context, as a `CUfunction`.
    pub fn from_module(cubin: &[u8]) -> Result<Saxpy> {
        let (mut module, mut function) = (null_mut(), null_mut());
        // SAFETY: the image is a whole cubin.
        unsafe {
            sys::cuModuleLoadData(&mut module, cubin.as_ptr().cast()).result()?;
            sys::cuModuleGetFunction(&mut function, module, NAME.as_ptr()).result()?;
        }
        Ok(Saxpy(function))
    }

    /// Loads it for every context, as a `CUkernel`. This is what cuda-inline does.
    pub fn from_library(cubin: &[u8]) -> Result<Saxpy> {
        let (mut library, mut kernel, image) = (null_mut(), null_mut(), cubin.as_ptr().cast());
        let (jit, options, values) = (null_mut(), null_mut(), null_mut());
        // SAFETY: the image is a whole cubin, and both lists of options are empty.
        unsafe {
            sys::cuLibraryLoadData(&mut library, image, jit, values, 0, options, values, 0)
                .result()?;
            sys::cuLibraryGetKernel(&mut kernel, library, NAME.as_ptr()).result()?;
        }
        Ok(Saxpy(kernel.cast()))
    }

    /// The handle in the current context of one that came [`from_library`](Self::from_library).
    pub fn in_context(self) -> Result<Saxpy> {
        let mut function = null_mut();
        // SAFETY: the driver refuses a handle that is no `CUkernel`.
        unsafe { sys::cuKernelGetFunction(&mut function, self.0.cast()) }.result()?;
        Ok(Saxpy(function))
    }

    /// Queues `y += x`.
    ///
    /// # Safety
    ///
    /// `x` and `y` must hold [`LENGTH`] floats in the current context, which owns `stream`.
    #[inline]
    pub unsafe fn launch(self, stream: CUstream, [mut x, mut y]: [u64; 2]) -> Result<()> {
        let (mut n, mut a, threads) = (LENGTH, 1.0f32, LENGTH as u32);
        let mut arguments: [*mut c_void; 4] = [
            (&raw mut n).cast(),
            (&raw mut a).cast(),
            (&raw mut x).cast(),
            (&raw mut y).cast(),
        ];
        let (arguments, extra) = (arguments.as_mut_ptr(), null_mut());
        // SAFETY: the arguments are of the kernel's types, and the rest is the caller's promise.
        let status = unsafe {
            sys::cuLaunchKernel(self.0, 1, 1, 1, threads, 1, 1, 0, stream, arguments, extra)
        };
        Ok(status.result()?)
    }
}

#[cfg(test)]
mod tests {
    use super::{Arch, Recipe, Toolkit};
    use crate::lane::SAXPY;

    #[test]
    #[cfg_attr(windows, ignore = "the benchmark is for Linux")]
    fn bare_nvrtc_makes_a_cubin() -> anyhow::Result<()> {
        let arch = Arch::of_device(9, 0);
        let nvrtc = Recipe::new(&*Toolkit::choose(arch, None)?, arch)?.load()?;
        assert!(nvrtc.cubin(SAXPY)?.starts_with(b"\x7fELF"));
        assert!(nvrtc.cubin("not C++").is_err());
        Ok(())
    }
}
