//! The driver's copy of a module.

use std::ffi::CString;
use std::ptr::null_mut;

use cuda_inline_compiler::Artifact;
use cudarc::driver::sys::{self, CUkernel, CUlibrary};
use cudarc::driver::{CudaStream, result};

use crate::Result;
use crate::base::driver::ask;
use crate::base::{Cause, device};

/// It serves every context, and is unloaded when dropped.
pub(crate) struct LoadedModule(CUlibrary);

// SAFETY: the driver lets any thread use a `CUlibrary`.
unsafe impl Send for LoadedModule {}
// SAFETY: as above.
unsafe impl Sync for LoadedModule {}

impl LoadedModule {
    pub(super) fn new(artifact: &Artifact) -> Result<LoadedModule> {
        // A GPU newer than NVRTC gets PTX, which the driver compiles. The virtual GPU gets the PTX
        // that the cubin was made from, so the assembler has judged it, and one cache serves both.
        let takes_ptx = artifact.cubin.is_empty() || device::is_virtual();
        let ptx = takes_ptx.then(|| c_string(&artifact.ptx)).transpose()?;
        let ptx = ptx.as_ref().map(CString::as_bytes_with_nul);
        let image = ptx.unwrap_or(&artifact.cubin).as_ptr().cast();
        let none = null_mut();
        // SAFETY: the image is a whole cubin or a C string, and the driver copies it.
        let library = unsafe {
            ask(|it| sys::cuLibraryLoadData(it, image, null_mut(), none, 0, null_mut(), none, 0))
        };
        library.map(LoadedModule)
    }

    pub fn kernel(&self, lowered: &str) -> Result<CUkernel> {
        let name = c_string(lowered)?;
        // SAFETY: the library is loaded.
        unsafe { ask(|kernel| sys::cuLibraryGetKernel(kernel, self.0, name.as_ptr())) }
    }

    /// The address of a variable in the current context, and its size.
    pub fn variable(&self, lowered: &str) -> Result<(u64, usize)> {
        let name = c_string(lowered)?;
        let mut size = 0;
        // SAFETY: the library is loaded.
        let address = unsafe {
            ask(|address| sys::cuLibraryGetGlobal(address, &mut size, self.0, name.as_ptr()))
        }?;
        Ok((address, size))
    }

    /// The address of a variable that must take `size` bytes.
    fn global(&self, lowered: &str, size: usize) -> Result<u64> {
        let (address, actual) = self.variable(lowered)?;
        if actual != size {
            return Err(Cause::VariableSize(lowered, actual, size).into());
        }
        Ok(address)
    }

    /// Writes a variable after the stream's earlier work, and waits for that.
    pub fn write<T>(&self, lowered: &str, value: &[T], stream: &CudaStream) -> Result<()> {
        let address = self.global(lowered, size_of_val(value))?;
        // SAFETY: the sizes are equal, and `value` outlives the wait.
        unsafe { result::memcpy_htod_async(address, value, stream.cu_stream()) }?;
        Ok(stream.synchronize()?)
    }

    /// Reads a variable after the stream's earlier work. `T` must be able to hold its bytes.
    pub fn read<T>(&self, lowered: &str, value: &mut [T], stream: &CudaStream) -> Result<()> {
        let address = self.global(lowered, size_of_val(value))?;
        // SAFETY: the sizes are equal, and `value` outlives the wait.
        unsafe { result::memcpy_dtoh_async(value, address, stream.cu_stream()) }?;
        Ok(stream.synchronize()?)
    }
}

impl Drop for LoadedModule {
    fn drop(&mut self) {
        // SAFETY: whatever holds one of its kernels holds the module too.
        let _ = unsafe { sys::cuLibraryUnload(self.0) };
    }
}

fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Cause::NulInOutput.into())
}
