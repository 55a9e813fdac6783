//! NVRTC, loaded at run time. Only functions that CUDA 12.0 has are used.

use super::message::{Part, parts};
use super::{Call, Failure, GetBytes, GetSize, Handle, function, open, pointers, read, text};
use std::ffi::{CStr, CString, c_char, c_int};
use std::path::PathBuf;
use std::ptr;

type Text = *const c_char;

parts! {
    #[derive(Clone)]
    pub(crate) struct NvrtcPaths {
        pub library: PathBuf,
        pub builtins: PathBuf,
    }

    /// A program's texts.
    #[derive(Clone, Default)]
    pub(crate) struct Sources {
        pub source_name: CString,
        pub source: CString,
        pub header_names: Vec<CString>,
        pub header_texts: Vec<CString>,
        /// Name expressions.
        pub names: Vec<CString>,
    }

    /// Asks for the numbers of the architectures that an NVRTC compiles for.
    pub(crate) struct Architectures {
        pub nvrtc: NvrtcPaths,
    }

    pub(crate) struct Compile {
        pub nvrtc: NvrtcPaths,
        pub sources: Sources,
        pub options: Vec<CString>,
        /// A digest of all that decides how the source reads up to its first declaration, if that
        /// part is worth keeping parsed. Otherwise empty.
        pub shared_start: Vec<u8>,
    }

    /// All that a compile left behind. After a failure in the assembler, that includes the PTX.
    pub(crate) struct Output {
        pub status: Status,
        pub log: String,
        pub ptx: String,
        pub cubin: Vec<u8>,
        pub lto_ir: Vec<u8>,
        /// Empty for a name that has no symbol.
        pub lowered: Vec<String>,
    }
}

pub(crate) enum Status {
    Compiled,
    BadOption,
    /// With NVRTC's name for the failure.
    Failed(String),
}

impl Part for Status {
    fn put(&self, out: &mut Vec<u8>) {
        let status = match self {
            Status::Compiled => Ok(0),
            Status::BadOption => Ok(1),
            Status::Failed(name) => Err(name.clone()),
        };
        Result::<u32, String>::put(&status, out);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        Some(match Result::<u32, String>::take(input)? {
            Ok(0) => Status::Compiled,
            Ok(_) => Status::BadOption,
            Err(name) => Status::Failed(name),
        })
    }
}

impl Call for Architectures {
    const KIND: u32 = 0;
    type Answer = Vec<u32>;

    fn answer(&self) -> Result<Vec<u32>, Failure> {
        Ok(Nvrtc::load(&self.nvrtc)?.architectures())
    }
}

impl Call for Compile {
    const KIND: u32 = 1;
    type Answer = Output;

    fn answer(&self) -> Result<Output, Failure> {
        Nvrtc::load(&self.nvrtc)?.compile(&self.sources, &self.options)
    }

    fn shared_start(&self) -> &[u8] {
        &self.shared_start
    }
}

struct Nvrtc {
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

impl Nvrtc {
    fn load(paths: &NvrtcPaths) -> Result<Nvrtc, Failure> {
        // NVRTC opens this by its bare name, which works off the search path only once it is
        // loaded.
        open(&paths.builtins)?;
        let path = &paths.library;
        let library = &open(path)?;
        // SAFETY: each field's type is that of the function in `nvrtc.h`.
        unsafe {
            let output = |name: &str| -> Result<(GetSize, GetBytes), Failure> {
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

    fn architectures(&self) -> Vec<u32> {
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

    fn compile(&self, sources: &Sources, options: &[CString]) -> Result<Output, Failure> {
        let program = Program::new(self, sources)?;
        let pointers = pointers(options);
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
                .map(|name| program.lowered(name).unwrap_or_default())
                .collect(),
        })
    }

    fn describe(&self, code: c_int) -> String {
        // SAFETY: NVRTC returns a static C string for any code.
        text(unsafe { CStr::from_ptr((self.error_string)(code)) }.to_bytes())
    }

    fn check(&self, code: c_int) -> Result<(), Failure> {
        match code {
            0 => Ok(()),
            _ => Err(Failure::Refused(format!(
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
    fn new(nvrtc: &'a Nvrtc, sources: &'a Sources) -> Result<Program<'a>, Failure> {
        let names = pointers(&sources.header_names);
        let texts = pointers(&sources.header_texts);
        let (source, count) = (sources.source.as_ptr(), names.len() as c_int);
        let mut handle = ptr::null_mut();
        // SAFETY: all are live C strings, and both lists have `count` of them.
        nvrtc.check(unsafe {
            (nvrtc.create)(
                &mut handle,
                source,
                sources.source_name.as_ptr(),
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
