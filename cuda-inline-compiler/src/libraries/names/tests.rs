//! NVRTC is asked what each library really declares.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use super::*;
use crate::compile::Job;
use crate::dialect::{Adapted, Choices, Text};
use crate::libraries::Arrangement;
use crate::toolkit::Fit;
use crate::{Arch, Goal, Request, Toolkit, Version};

/// The headers of each library that between them include the most.
const WIDEST: [(Library, &str); 4] = [
    (Library::Cub, "cub/cub.cuh"),
    (
        Library::CooperativeGroups,
        "cooperative_groups.h cooperative_groups/memcpy_async.h cooperative_groups/reduce.h \
         cooperative_groups/scan.h",
    ),
    (
        Library::Libcudacxx,
        "cuda/atomic cuda/barrier cuda/functional cuda/pipeline cuda/semaphore cuda/std/array \
         cuda/std/cassert cuda/std/cfloat cuda/std/chrono cuda/std/climits cuda/std/cmath \
         cuda/std/complex cuda/std/cstdlib cuda/std/tuple",
    ),
    (Library::Curand, "curand_kernel.h"),
];

fn arch() -> Arch {
    Arch::of_device(9, 0)
}

/// The words of the toolkit's headers: all of them, those that a library's directive tests or sets,
/// and those that a small header defines.
static WORDS: LazyLock<[BTreeSet<String>; 3]> = LazyLock::new(|| {
    let mut words = Default::default();
    for folder in Toolkit::choose(arch(), None).unwrap().include_dirs() {
        collect(folder, &mut words);
    }
    words
});

fn collect(folder: &Path, words: &mut [BTreeSet<String>; 3]) {
    for path in fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()) {
        let name = path.file_name().unwrap().to_string_lossy();
        if path.is_dir() && !fits("cccl system device agent support", &name) {
            collect(&path, words);
        } else if path.is_file() && !fits(UNREAD_FILES, &name) {
            let is_librarys = fits(LIBRARY_FILES, &path.to_string_lossy().replace('\\', "/"));
            let is_small = fits(SMALL_FILES, &name);
            let source = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
            let text = Text::new(&source);
            let callee = |at| text.parent(at).map_or("", |open| text.before(open, 1));
            let is_argument = |at| callee(at).starts_with('_');
            for (at, word) in text.words() {
                let is_heeded = match text.directive_name(at) {
                    "define" | "undef" => text.directive(at) == at.checked_sub(2),
                    name => name.contains("if") && text.before(at, 1) != "#" && !is_argument(at),
                };
                words[1].extend((is_heeded && is_librarys).then(|| word.to_owned()));
                let is_defined = is_heeded && text.directive_name(at) == "define";
                words[2].extend((is_defined && is_small).then(|| word.to_owned()));
                if !words[0].contains(word) {
                    words[0].insert(word.to_owned());
                }
            }
        }
    }
}

/// Tables of numbers, and what CUDA 12's libcu++ keeps of the host's library and never includes.
const UNREAD_FILES: &str = "*precalc* *mtgp32dc* *poisson_constants* errno.h __errc";

const LIBRARY_FILES: &str = "*/cub/* */cuda/std/* */cuda/__* */nv/* */cooperative_groups* \
    */curand_* */cuda_fp* */cuda_bf*";

const SMALL_FILES: &str = "cuda.h cuComplex.h math_constants.h mma.h* cuda_pipeline* \
    cuda_awbarrier* cuda_runtime*.h driver_types.h device_launch_parameters.h";

/// What NVRTC says about `probes`, after `includes`.
fn log(includes: &str, probes: &str) -> String {
    let source = format!("{includes}#include \"/probes\"\n");
    let mut request = Request::new("names", arch(), source);
    request.goal = Goal::Syntax;
    let job = Job::plan(&request, None).unwrap();
    // The probes come after the dialect has seen the text, or it would supply what they mention.
    let adapted = Adapted::new(&request, &job.flags, &Choices::default(), &job.toolkit);
    let mut plain = Arrangement::as_written(&adapted);
    plain.headers.push(crate::Header::new("/probes", probes));
    job.run_nvrtc(&plain, Fit::Exact(arch())).unwrap().log
}

/// Those of `words` that are a keyword, a macro or a global name after `includes`.
fn taken<'a>(includes: &str, mut words: &[&'a str]) -> BTreeSet<&'a str> {
    let probe = |word: &&str| {
        format!(
            "#ifdef {word}\n#warning\n#else\ntemplate <int, int, int> struct {word} {{}};\n#endif\n"
        )
    };
    let mut found = BTreeSet::new();
    while !words.is_empty() {
        let log = log(includes, &String::from_iter(words.iter().map(probe)));
        let (mut last, mut is_lost) = (None, false);
        for (line, message) in log
            .lines()
            .filter_map(|it| it.strip_prefix("/probes(")?.split_once(')'))
        {
            let index = (line.parse::<usize>().unwrap() - 1) / 5;
            found.insert(words[*last.insert(index)]);
            // After a keyword, NVRTC may not find its way again.
            is_lost = message.contains("expected");
            if is_lost {
                break;
            }
        }
        assert!(log.is_empty() || last.is_some(), "{log}");
        match last {
            Some(last) if is_lost || log.contains("Error limit") => words = &words[last + 1..],
            _ => break,
        }
    }
    found
}

#[test]
fn no_library_declares_a_name_that_the_lists_lack() {
    let is_anybodys = |it: &&str| {
        is_common(it) || is_c_macro(it) || fits(C_OTHERS, it) || narrow_header(it).is_some()
    };
    let words = WORDS[0]
        .iter()
        .map(String::as_str)
        .filter(|it| !is_anybodys(it));
    let words = Vec::from_iter(words.filter(|it| !fits("defined __VA_* _Pragma half", it)));
    // A text gets these whether or not a library includes them for it.
    let standard =
        "#include <type_traits>\n#include <math.h>\n#include <stdlib.h>\n#include <stdint.h>\n";
    let built_in = BTreeSet::from_iter(words.chunks(300).flat_map(|it| taken(standard, it)));
    assert!(built_in.contains("sinf") && !built_in.contains("cub"));
    let mut lacking = Vec::new();
    let version = Toolkit::choose(arch(), None).unwrap().version();
    for (library, headers) in WIDEST {
        if library == Library::Cub && version < Version::new(12, 5) {
            continue;
        }
        let is_there = |it: &&str| *it != "cuda/std/cstdlib" || version >= Version::new(12, 6);
        let includes = headers
            .split(' ')
            .filter(is_there)
            .map(|it| format!("#include <{it}>\n"));
        let includes = standard.to_owned() + &String::from_iter(includes);
        let is_unlisted = |it: &&str| !built_in.contains(it) && !library.has(it);
        let mut unlisted = Vec::from_iter(words.iter().copied().filter(is_unlisted));
        unlisted.push("cuda");
        let mut found = taken(&includes, &unlisted);
        assert!(found.remove("cuda"), "the probes find nothing");
        lacking.extend(found.into_iter().map(|it| (library, it)));
    }
    assert_eq!(lacking, []);
}

#[test]
fn no_small_header_defines_a_macro_that_the_lists_lack() {
    assert!(WORDS[2].contains("CUDART_PI"));
    let is_listed = |it: &str| is_small_headers_macro(it) || may_be_declared(it);
    let public = WORDS[2].iter().filter(|it| !it.starts_with('_'));
    assert_eq!(Vec::from_iter(public.filter(|it| !is_listed(it))), [""; 0]);
}

#[test]
fn no_library_heeds_a_macro_that_counts_as_inert() {
    assert!(WORDS[1].contains("NDEBUG"));
    let inert = WORDS[1].iter().filter(|it| is_inert(it, false));
    assert_eq!(Vec::from_iter(inert), [""; 0]);
}
