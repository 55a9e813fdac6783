//! Telling that a compile failed only for the toolkit's age.
//!
//! What an older release says of something that it lacks is often pages of errors in its own
//! headers. They become one error, which names the release that is needed. Nothing is refused in
//! advance, so an install with later headers than its NVRTC compiles all that it can.

use cuda_inline_model::listed;
use cuda_inline_model::std_names::borrowing_header;

use crate::dialect::LOWERS_ALIGNMENT;
use crate::toolkit::SETUP;
use crate::{Code, Diagnostic, Error, Request, Toolkit, Version};

type Table = [(Version, &'static str)];

const fn cuda(major: u32, minor: u32) -> Version {
    Version::new(major, minor)
}

/// The toolkit's headers for device code, by the release that brought them.
#[rustfmt::skip]
const HEADERS: &Table = &[
    (cuda(12, 2), "cuda/std/concepts cuda/std/expected cuda/std/mdspan cuda/std/optional cuda/std/span"),
    (cuda(12, 4), "cuda/ptx cuda/version"),
    (cuda(12, 5), "cuda/discard_memory cuda/std/ranges cuda/std/variant"),
    (cuda(12, 6), "cuda/std/cstdlib cuda/std/numeric"),
    (cuda(12, 8), "cuda/cmath cuda/std/bitset cuda/std/inplace_vector cuda_fp4.h cuda_fp6.h"),
    (cuda(12, 9), "cuda/std/memory cuda/std/source_location cuda/type_traits"),
    (cuda(13, 0), "cuda/bit cuda/mdspan cuda/numeric cuda/std/cstring cuda/std/linalg \
        cuda/std/numbers cuda/warp cuda/work_stealing"),
    (cuda(13, 1), "cuda/access_property cuda/iterator cuda/memory cuda/std/string_view cuda/utility"),
    (cuda(13, 2), "cuda/hierarchy cuda/std/algorithm"),
    (cuda(13, 3), "cuda/random cuda/std/charconv cuda/std/random"),
];

/// Likewise, the maths of `cuda::std`, and those of its names that `std` borrows.
#[rustfmt::skip]
const MEMBERS: &Table = &[
    (cuda(12, 2), "is_constant_evaluated"),
    (cuda(12, 5), "copysign fabs"),
    (cuda(12, 8), "bit_cast"),
    (cuda(12, 9), "byteswap fmax fmin fpclassify ilogb isnormal log10 log1p log2 logb"),
    (cuda(13, 0), "cbrt exp2 expm1 floor frexp ldexp lgamma llrint llround lrint lround nearbyint \
        nextafter rint round tgamma trunc"),
];

/// Likewise, the value types.
#[rustfmt::skip]
const TYPES: &Table = &[
    (cuda(12, 8), "__nv_fp8_e8m0 __nv_fp8x2_e8m0 __nv_fp8x4_e8m0"),
    (cuda(13, 0), "double4_16a double4_32a long4_16a long4_32a longlong4_16a longlong4_32a \
        ulong4_16a ulong4_32a ulonglong4_16a ulonglong4_32a"),
];

/// The libraries whose headers NVRTC cannot read in earlier releases.
const LIBRARIES: &Table = &[(cuda(12, 5), "cub"), (cuda(12, 9), "thrust")];

/// The compiler's own abilities, each with what an error says where it is lacking.
#[rustfmt::skip]
const ABILITIES: &[(Version, &str, &str)] = &[
    (cuda(12, 1), "an alignment below a type's own", LOWERS_ALIGNMENT),
    (cuda(12, 3), "`__builtin_bit_cast`, on which `__builtin_nan` and a `define` of a NaN or an infinity rest,",
        "\"__builtin_bit_cast\" is undefined"),
];

/// Something that the text uses, and the first release to have it.
struct Lack<'a> {
    what: String,
    since: Version,
    /// The error that shows where the text uses it, if one does.
    shown_by: Option<&'a Diagnostic>,
}

/// `error`, or one in its place if a later release has what `request` needs.
pub(crate) fn explain(error: Error, request: &Request, toolkit: &Toolkit) -> Error {
    let Error::Failed { diagnostics, .. } = &error else {
        return error;
    };
    let errors = diagnostics.iter().filter(|it| it.is_error());
    let lacks = errors.flat_map(|it| lacks(it, request, toolkit));
    // The first of the latest, so that the release which is named cures them all.
    let latest = lacks.min_by_key(|it| std::cmp::Reverse(it.since));
    let Some(Lack {
        what,
        since,
        shown_by,
    }) = latest.filter(|it| it.since > toolkit.version())
    else {
        return error;
    };
    let message = format!(
        "{what} needs CUDA {since} or later, and this is {toolkit}: run `{SETUP}`, and set \
         CUDA_INLINE_TOOLKIT to the folder that it prints"
    );
    let place = shown_by.filter(|it| is_in_text(it, toolkit));
    Error::single(&message, place)
}

fn lacks<'a>(error: &'a Diagnostic, request: &Request, toolkit: &Toolkit) -> Vec<Lack<'a>> {
    let lack = |what, since| Lack {
        what,
        since,
        shown_by: Some(error),
    };
    let find = |table: &Table, name| Some(table.iter().find(|it| listed(it.1, name))?.0);
    let quoted = error.message.rsplit('"').nth(1).unwrap_or_default();
    let named = |spelled| borrowed_name(error).map_or(spelled, |name| format!("`std::{name}`"));
    let mut found = Vec::new();
    if error.message.contains("open source file") {
        let since = find(HEADERS, quoted.trim_start_matches("cccl/"));
        found.extend(since.map(|it| lack(named(format!("<{quoted}>")), it)));
    } else if error
        .message
        .starts_with("namespace \"cuda::std\" has no member")
    {
        let since = find(MEMBERS, quoted);
        found.extend(since.map(|it| lack(named(format!("`cuda::std::{quoted}`")), it)));
    } else if error.message.ends_with("is undefined") {
        found.extend(find(TYPES, quoted).map(|it| lack(format!("`{quoted}`"), it)));
    }
    let said = error.to_string();
    let abilities = ABILITIES.iter().filter(|it| said.contains(it.2));
    found.extend(abilities.map(|it| lack(it.1.to_owned(), it.0)));
    // Each includes parts of the other, so the text tells which is meant.
    let mut folders = error.file.iter().flat_map(|it| it.split(['/', '\\']));
    if is_in_toolkit(error, toolkit) && folders.any(|it| find(LIBRARIES, it).is_some()) {
        let too_new = LIBRARIES.iter().filter(|it| it.0 > toolkit.version());
        let included = too_new.filter(|it| includes(request, it.1));
        found.extend(included.map(|it| lack(format!("`{}`", it.1), it.0)));
    }
    found
}

fn includes(request: &Request, library: &str) -> bool {
    let headers = request.headers.iter().map(|it| &it.text);
    let mut texts = [&request.source].into_iter().chain(headers);
    texts.any(|text| {
        Code::of(text).names_header_in(library) || text.contains(&format!("include \"{library}/"))
    })
}

/// The name that the error's file borrows from libcu++, if it is such a header of ours.
fn borrowed_name(error: &Diagnostic) -> Option<&str> {
    error.file.as_ref()?.strip_prefix(&borrowing_header(""))
}

fn is_in_toolkit(error: &Diagnostic, toolkit: &Toolkit) -> bool {
    let file = error.file.as_deref().unwrap_or_default();
    let mut folders = toolkit.include_dirs().iter();
    folders.any(|it| file.starts_with(&*it.to_string_lossy()))
}

fn is_in_text(error: &Diagnostic, toolkit: &Toolkit) -> bool {
    !is_in_toolkit(error, toolkit) && borrowed_name(error).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Arch, compile};

    fn toolkit() -> std::sync::Arc<Toolkit> {
        Toolkit::choose(Arch::portable(90), None).unwrap()
    }

    /// Before 12.3, the headers may be the later ones that `setup` installs.
    fn has(since: Version) -> Option<bool> {
        let version = toolkit().version();
        (since <= version || since > cuda(12, 3)).then_some(since <= version)
    }

    fn rows(table: &Table) -> impl Iterator<Item = (Version, &str)> {
        let names =
            |&(since, names): &(Version, &'static str)| names.split(' ').map(move |it| (since, it));
        table.iter().flat_map(names)
    }

    #[test]
    fn the_toolkit_has_just_the_headers_of_its_release() {
        for (since, header) in rows(HEADERS) {
            let is_there = toolkit()
                .include_dirs()
                .iter()
                .any(|it| it.join(header).is_file());
            assert!(has(since).is_none_or(|it| it == is_there), "{header}");
        }
    }

    #[test]
    fn a_type_compiles_or_names_its_release() {
        for (since, name) in rows(TYPES) {
            let source = format!("#include <cuda_fp8.h>\n__global__ void k({name}* out) {{}}");
            let compiled = compile(&Request::new("types", Arch::portable(90), source));
            assert_eq!(compiled.is_ok(), since <= toolkit().version(), "{name}");
            let needed = format!("`{name}` needs CUDA {since}");
            assert!(
                compiled
                    .err()
                    .is_none_or(|it| it.to_string().contains(&needed))
            );
        }
    }

    #[test]
    fn libcudacxx_has_just_the_members_of_its_release() {
        let mut source = String::from_iter(
            ["bit", "cmath", "type_traits"].map(|it| format!("#include <cuda/std/{it}>\n")),
        );
        source.extend(
            rows(MEMBERS).map(|it| format!("namespace probe {{ using cuda::std::{}; }}\n", it.1)),
        );
        let mut request = Request::new("members", Arch::portable(90), source);
        request.flags.push("-std=c++20".to_owned());
        let log = crate::compile::Job::plan(&request, None)
            .unwrap()
            .attempt(&Default::default());
        let log = log.map_or_else(|error| error.to_string(), |it| it.log);
        for (since, name) in rows(MEMBERS) {
            let is_there = !log.contains(&format!("no member \"{name}\""));
            assert!(has(since).is_none_or(|it| it == is_there), "{name}: {log}");
        }
        assert_eq!(
            compile(&request).is_ok(),
            toolkit().version() >= cuda(13, 0)
        );
    }
}
