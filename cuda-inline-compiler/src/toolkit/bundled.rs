//! The headers that NVRTC carries inside it from CUDA 13.3, for an install that lacks its own.

use super::Toolkit;
use crate::folders::unpacked_headers_dir;
use crate::native::{Compile, Sources};
use crate::sources::c_flags;
use crate::{Error, Version, workers};
use std::path::Path;

pub(super) const FIRST_TO_BUNDLE: Version = Version::new(13, 3);

/// NVRTC writes this after the last header.
const MARKER: &str = ".nvrtc_headers_version";

impl Toolkit {
    /// Puts the folders that they will be in after the install's own. This touches no file.
    pub(super) fn fall_back_on_bundled_headers(&mut self) {
        if self.version < FIRST_TO_BUNDLE || self.missing_headers.is_empty() {
            return;
        }
        // Two builds of one release may carry different headers.
        let name = format!("{}-{}", self.version, self.nvrtc.size);
        self.bundled_headers =
            unpacked_headers_dir().map(|dir| super::spelling::for_nvrtc(&dir.join(name)));
        let folders = self.bundled_headers.iter();
        self.include_dirs
            .extend(folders.flat_map(|dir| [dir.clone(), dir.join("cccl")]));
    }

    /// The folder for the headers that NVRTC carries, if they make up for some that it lacks.
    pub fn bundled_headers(&self) -> Option<&Path> {
        self.bundled_headers.as_deref()
    }

    /// That folder, if it is still to be filled.
    pub(super) fn folder_to_unpack(&self) -> Option<&Path> {
        self.bundled_headers()
            .filter(|dir| !dir.join(MARKER).is_file())
    }

    /// Has NVRTC write them out, which it does under a lock of its own. A folder that cannot be
    /// written is no error, since the text may need none of them.
    pub(crate) fn unpack_headers(&self) -> Result<(), Error> {
        if let Some(dir) = self.folder_to_unpack() {
            workers::call(&Compile {
                nvrtc: self.nvrtc_paths(),
                sources: Sources::new("", &[], &[], self.version)?,
                options: c_flags(&[
                    format!("--use-bundled-headers={}", dir.display()),
                    "--no-cache".to_owned(),
                    "--modify-stack-limit=false".to_owned(),
                ])?,
                shared_start: Vec::new(),
            })?;
        }
        Ok(())
    }
}
