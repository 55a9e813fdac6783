//! NVRTC, loaded at run time. Only functions that CUDA 12.0 has are used.

use super::{GetBytes, GetSize, Handle, function, open, pointers, read, text};
use crate::Error;
use crate::sources::{SOURCE_NAME, Sources, c_string};
use std::ffi::{CStr, CString, c_char, c_int};
use std::path::Path;
use std::ptr;

type Text = *const c_char;

pub(crate) struct Nvrtc {
    create: unsafe extern "C" fn(*mut Handle, Text, Text, c_int, *const Text, *const Text) -> c_int,
    destroy: unsafe extern "C" fn(*mut Handle) -> c_int,
    add_name: unsafe extern "C" fn(Handle, Text) -> c_int,
    compile: unsafe extern "C" fn(Handle, c_int, *const Text) -> c_int,
    lowered_name: unsafe extern "C" fn(Handle, Text, *mut Text) -> c_int,
    error_string: unsafe extern "C" fn(c_int) -> Text,
    count_archs: unsafe extern "C" fn(*mut c_int) -> c_int,
    archs: unsafe extern "C" fn(*mut u32) -> c_int,
    log: (GetSize, GetBytes),
    ptx: (GetSize, GetBytes),
    cubin: (GetSize, GetBytes),
    lto_ir: (GetSize, GetBytes),
}

pub(crate) enum Status {
    Compiled,
    BadOption,
    /// With NVRTC's name for the failure.
    Failed(String),
}

/// All that a compile left behind. After a failure in the assembler, that includes the PTX.
pub(crate) struct Output {
    pub status: Status,
    pub log: String,
    pub ptx: String,
    pub cubin: Vec<u8>,
    pub lto_ir: Vec<u8>,
    pub lowered: Vec<Option<String>>,
}

impl Nvrtc {
    pub fn load(path: &Path, builtins: &Path) -> Result<Nvrtc, Error> {
        // NVRTC opens this by its bare name, which works off the search path only once it is
        // loaded.
        open(builtins)?;
        let library = open(path)?;
        // SAFETY: each field's type is that of the function in `nvrtc.h`.
        unsafe {
            let output = |name: &str| -> Result<(GetSize, GetBytes), Error> {
                let size = function(library, path, &format!("{name}Size"))?;
                Ok((size, function(library, path, name)?))
            };
            Ok(Nvrtc {
                create: function(library, path, "nvrtcCreateProgram")?,
                destroy: function(library, path, "nvrtcDestroyProgram")?,
                add_name: function(library, path, "nvrtcAddNameExpression")?,
                compile: function(library, path, "nvrtcCompileProgram")?,
                lowered_name: function(library, path, "nvrtcGetLoweredName")?,
                error_string: function(library, path, "nvrtcGetErrorString")?,
                count_archs: function(library, path, "nvrtcGetNumSupportedArchs")?,
                archs: function(library, path, "nvrtcGetSupportedArchs")?,
                log: output("nvrtcGetProgramLog")?,
                ptx: output("nvrtcGetPTX")?,
                cubin: output("nvrtcGetCUBIN")?,
                lto_ir: output("nvrtcGetLTOIR")?,
            })
        }
    }

    /// The numbers of the architectures that this library compiles for.
    pub fn architectures(&self) -> Vec<u32> {
        let mut count = 0;
        // SAFETY: `count` is writable.
        unsafe { (self.count_archs)(&mut count) };
        let mut numbers = vec![0; count.try_into().unwrap_or(0)];
        if !numbers.is_empty() {
            // SAFETY: there is room for the count that the library gave.
            unsafe { (self.archs)(numbers.as_mut_ptr()) };
        }
        numbers
    }

    pub fn compile(&self, sources: &Sources, options: &[String]) -> Result<Output, Error> {
        let options = options.iter().map(|option| c_string(option, "a flag"));
        let options = options.collect::<Result<Vec<_>, _>>()?;
        let program = Program::new(self, sources)?;
        let pointers = pointers(&options);
        // SAFETY: the program is live, and the pointers are to as many live C strings as we say.
        let code =
            unsafe { (self.compile)(program.handle, pointers.len() as c_int, pointers.as_ptr()) };
        Ok(Output {
            status: match code {
                0 => Status::Compiled,
                5 => Status::BadOption,
                _ => Status::Failed(self.describe(code)),
            },
            log: text(&program.read(self.log)),
            ptx: text(&program.read(self.ptx)),
            cubin: program.read(self.cubin),
            lto_ir: program.read(self.lto_ir),
            lowered: sources
                .names
                .iter()
                .map(|name| program.lowered(name))
                .collect(),
        })
    }

    fn describe(&self, code: c_int) -> String {
        // SAFETY: NVRTC returns a static C string for any code.
        text(unsafe { CStr::from_ptr((self.error_string)(code)) }.to_bytes())
    }

    fn check(&self, code: c_int) -> Result<(), Error> {
        match code {
            0 => Ok(()),
            _ => Err(Error::Invalid(format!(
                "NVRTC refused the program: {}",
                self.describe(code)
            ))),
        }
    }
}

struct Program<'a> {
    nvrtc: &'a Nvrtc,
    handle: Handle,
}

impl<'a> Program<'a> {
    fn new(nvrtc: &'a Nvrtc, sources: &'a Sources) -> Result<Program<'a>, Error> {
        let name = c_string(SOURCE_NAME, "the source's name")?;
        let names = pointers(sources.headers.iter().map(|(name, _)| name));
        let texts = pointers(sources.headers.iter().map(|(_, text)| text));
        let (source, count) = (sources.source.as_ptr(), names.len() as c_int);
        let mut handle = ptr::null_mut();
        // SAFETY: all are live C strings, and both lists have `count` of them.
        nvrtc.check(unsafe {
            (nvrtc.create)(
                &mut handle,
                source,
                name.as_ptr(),
                count,
                texts.as_ptr(),
                names.as_ptr(),
            )
        })?;
        let program = Program { nvrtc, handle };
        for name in &sources.names {
            // SAFETY: the program is live and not yet compiled, and the name outlives it.
            nvrtc.check(unsafe { (nvrtc.add_name)(handle, name.as_ptr()) })?;
        }
        Ok(program)
    }

    fn read(&self, output: (GetSize, GetBytes)) -> Vec<u8> {
        // SAFETY: the program is live, and `load` made the pairs.
        unsafe { read(self.handle, output) }
    }

    fn lowered(&self, name: &CString) -> Option<String> {
        let mut lowered = ptr::null();
        // SAFETY: the program is live, and on success it owns the C string that we copy.
        unsafe {
            let code = (self.nvrtc.lowered_name)(self.handle, name.as_ptr(), &mut lowered);
            (code == 0 && !lowered.is_null()).then(|| text(CStr::from_ptr(lowered).to_bytes()))
        }
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        // SAFETY: the program is live, and is not used again.
        unsafe { (self.nvrtc.destroy)(&mut self.handle) };
    }
}
