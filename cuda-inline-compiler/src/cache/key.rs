//! What an entry is filed under, and how it is tied to a toolkit.
//!
//! Reading the toolkit's files on every start would cost more than the rest of a hit, and their
//! dates alone would keep two installs of one release from sharing entries. So the key has only
//! their sizes, and the entry has both a stamp, which is free to check and tells that these are the
//! very same files, and a fingerprint of their content, which decides when the stamp differs.

use crate::compile::Job;
use crate::hash::{hex, sha256};
use crate::{Arch, dialect, libraries, shims};
use cuda_inline_model::wire::Wire;
use cuda_inline_model::wire_structs;

/// The layout of an entry.
pub(super) const FORMAT: u32 = 1;

/// Changes with the flags that we add, with our stand-ins for the standard headers, and with how we
/// adapt a text.
pub(super) const OWN_VERSION: (&str, u64) = (
    env!("CARGO_PKG_VERSION"),
    mix(
        mix(
            digest_headers(shims::FILES),
            digest_headers(dialect::SOURCES),
        ),
        mix(
            digest_headers(libraries::SOURCES),
            digest_headers(cuda_inline_model::SOURCES),
        ),
    ),
);

pub(super) struct Key {
    pub arch: Arch,
    pub digest: [u8; 32],
}

impl Key {
    pub fn of(job: &Job) -> Key {
        let mut tools = Vec::with_capacity(256);
        let version = job.toolkit.version();
        (FORMAT, OWN_VERSION.1).put(&mut tools);
        (version.major, version.minor).put(&mut tools);
        for (_, part) in job.toolkit.parts(&job.need) {
            part.size.put(&mut tools);
        }
        Key {
            arch: job.request.arch,
            digest: sha256(&[OWN_VERSION.0.as_bytes(), &tools, &job.request.encode()]),
        }
    }

    pub fn name(&self) -> String {
        hex(&self.digest)
    }
}

wire_structs! {
    /// The build of each toolkit file that an entry was made with.
    pub(super) struct ToolkitId {
        pub stamp: Vec<u64>,
        pub fingerprint: Vec<[u8; 32]>,
    }
}

impl ToolkitId {
    pub fn of(job: &Job) -> ToolkitId {
        ToolkitId {
            stamp: stamp(job),
            fingerprint: fingerprint(job),
        }
    }

    pub fn matches(&self, job: &Job) -> bool {
        self.stamp == stamp(job) || self.fingerprint == fingerprint(job)
    }
}

fn stamp(job: &Job) -> Vec<u64> {
    job.toolkit
        .parts(&job.need)
        .iter()
        .flat_map(|(_, part)| part.stamp)
        .collect()
}

fn fingerprint(job: &Job) -> Vec<[u8; 32]> {
    job.toolkit
        .parts(&job.need)
        .iter()
        .map(|(_, part)| *part.fingerprint())
        .collect()
}

/// Runs while this crate is built, where SHA-256 cannot. It only has to notice our own edits.
const fn digest_headers(mut headers: &[(&str, &str)]) -> u64 {
    let mut state = 0;
    while let [(name, text), rest @ ..] = headers {
        state = absorb(absorb(state, name.as_bytes()), text.as_bytes());
        headers = rest;
    }
    state
}

const fn absorb(mut state: u64, mut bytes: &[u8]) -> u64 {
    state = mix(state, bytes.len() as u64);
    while let &[a, b, c, d, e, f, g, h, ref rest @ ..] = bytes {
        (state, bytes) = (
            mix(state, u64::from_le_bytes([a, b, c, d, e, f, g, h])),
            rest,
        );
    }
    while let &[byte, ref rest @ ..] = bytes {
        (state, bytes) = (mix(state, byte as u64), rest);
    }
    state
}

/// One-to-one in each argument, so a change within one word always changes the digest.
const fn mix(state: u64, word: u64) -> u64 {
    let product = (state ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ (product >> 29)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_of_a_standard_header_counts() {
        let text = "typedef int int32_t;";
        let digest = digest_headers(&[("stdint.h", text)]);
        assert_ne!(digest, digest_headers(&[("cstdint", text)]));
        for at in 0..text.len() {
            let edited = format!("{}#{}", &text[..at], &text[at + 1..]);
            assert_ne!(digest, digest_headers(&[("stdint.h", &edited)]));
        }
    }
}
