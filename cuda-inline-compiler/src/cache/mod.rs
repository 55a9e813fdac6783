//! The disk cache.
use crate::{Artifact, Error, Request, Version};
/// Where an artifact came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fetched {
    /// The compiler.
    Compiled,
    /// The disk cache.
    Disk,
}
/// The disk cache.
pub struct Cache;
impl Cache {
    /// The cache that the environment names.
    pub fn from_env() -> &'static Cache {
        &Cache
    }
    /// A silent cache in `dir`.
    pub fn at(_dir: std::path::PathBuf) -> Cache {
        Cache
    }
    /// No cache.
    pub fn off() -> Cache {
        Cache
    }
    /// The artifact for `request`.
    pub fn fetch(
        &self,
        request: &Request,
        driver: Option<Version>,
    ) -> Result<(Artifact, Fetched), Error> {
        Ok((
            crate::compile::Job::plan(request, driver)?.run()?,
            Fetched::Compiled,
        ))
    }
}
pub(crate) fn encode_request(request: &Request) -> Vec<u8> {
    request.source.clone().into()
}
