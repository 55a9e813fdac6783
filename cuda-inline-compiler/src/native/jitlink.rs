//! nvJitLink, loaded at run time.

use super::message::{Part, parts};
use super::{Call, Failure, GetBytes, GetSize, Handle, function, open, pointers, read, text};
use std::ffi::{CString, c_char, c_int};
use std::path::{Path, PathBuf};
use std::ptr;

struct JitLink {
    create: unsafe extern "C" fn(*mut Handle, u32, *const *const c_char) -> c_int,
    destroy: unsafe extern "C" fn(*mut Handle) -> c_int,
    add: unsafe extern "C" fn(Handle, u32, *const u8, usize, *const c_char) -> c_int,
    complete: unsafe extern "C" fn(Handle) -> c_int,
    cubin: (GetSize, GetBytes),
    ptx: (GetSize, GetBytes),
    errors: (GetSize, GetBytes),
    info: (GetSize, GetBytes),
}

/// `nvJitLinkInputType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InputKind {
    Cubin = 1,
    Ptx = 2,
    LtoIr = 3,
    Fatbin = 4,
    Object = 5,
    Archive = 6,
}

parts! {
    pub(crate) struct LinkInput {
        pub name: CString,
        /// An [`InputKind`].
        pub kind: u32,
        pub bytes: Vec<u8>,
    }

    pub(crate) struct Link {
        pub library: PathBuf,
        pub inputs: Vec<LinkInput>,
        pub options: Vec<CString>,
    }

    #[derive(Default)]
    pub(crate) struct Linked {
        /// The step that failed; empty if none did.
        pub failure: String,
        pub log: String,
        pub cubin: Vec<u8>,
        pub ptx: String,
    }
}

impl Call for Link {
    const KIND: u32 = 2;
    type Answer = Linked;

    fn answer(&self) -> Result<Linked, Failure> {
        JitLink::load(&self.library)?.link(&self.inputs, &self.options)
    }
}

impl JitLink {
    fn load(path: &Path) -> Result<JitLink, Failure> {
        let library = &open(path)?;
        // Early CUDA 12 exports each function only under a versioned name.
        // SAFETY: the type is not used; this only asks whether the symbol exists.
        let plain = unsafe { function::<*const ()>(library, path, "nvJitLinkCreate") }.is_ok();
        let symbol = |name: &str| match plain {
            true => format!("nvJitLink{name}"),
            false => format!("__nvJitLink{name}_12_0"),
        };
        // SAFETY: each field's type is that of the function in `nvJitLink.h`.
        unsafe {
            let output = |name: &str| -> Result<(GetSize, GetBytes), Failure> {
                let size = function(library, path, &symbol(&format!("{name}Size")))?;
                Ok((size, function(library, path, &symbol(name))?))
            };
            Ok(JitLink {
                create: function(library, path, &symbol("Create"))?,
                destroy: function(library, path, &symbol("Destroy"))?,
                add: function(library, path, &symbol("AddData"))?,
                complete: function(library, path, &symbol("Complete"))?,
                cubin: output("GetLinkedCubin")?,
                ptx: output("GetLinkedPtx")?,
                errors: output("GetErrorLog")?,
                info: output("GetInfoLog")?,
            })
        }
    }

    fn link(&self, inputs: &[LinkInput], options: &[CString]) -> Result<Linked, Failure> {
        let wants_ptx = options.iter().any(|option| option.as_bytes() == b"-ptx");
        let options = pointers(options);
        let mut handle = ptr::null_mut();
        // SAFETY: the pointers are to as many live C strings as we say.
        let code = unsafe { (self.create)(&mut handle, options.len() as u32, options.as_ptr()) };
        let started = check(code, "start");
        if handle.is_null() {
            return Err(Failure::Unsupported(started.err().unwrap_or_default()));
        }
        // SAFETY: the handle is live until it is destroyed here, the inputs outlive it, and `load`
        // made the pairs.
        unsafe {
            let add = |LinkInput { name, kind, bytes }: &LinkInput| {
                let code = (self.add)(handle, *kind, bytes.as_ptr(), bytes.len(), name.as_ptr());
                check(code, &format!("read `{}`", name.to_string_lossy()))
            };
            let added = started.and_then(|()| inputs.iter().try_for_each(add));
            let mut linked = Linked::default();
            match added.and_then(|()| check((self.complete)(handle), "link")) {
                Ok(()) if wants_ptx => linked.ptx = text(&read(handle, self.ptx)),
                Ok(()) => linked.cubin = read(handle, self.cubin),
                Err(step) => linked.failure = step,
            }
            linked.log = text(&read(handle, self.errors)) + "\n" + &text(&read(handle, self.info));
            (self.destroy)(&mut handle);
            Ok(linked)
        }
    }
}

fn check(code: c_int, step: &str) -> Result<(), String> {
    match code {
        0 => Ok(()),
        _ => Err(format!(
            "the linker could not {step} (nvJitLink error {code})"
        )),
    }
}
