//! Reading the compiler's answer to [`Request::of`].

use cuda_inline_model::block::{Block, Entry, Plan};

use crate::diagnostic::ASSERTIONS;
use crate::{Arch, Artifact, Diagnostic, Goal, Request, probe};

/// What a failed assertion is about.
#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    /// A kernel's signature, or a type in it.
    Entry(&'a Entry),
    /// An index into [`Block::variables`].
    Variable(usize),
}

/// The lowered names of a [`Plan`]'s contents; `None` for what is compiled out.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    /// One for each of [`Plan::entries`].
    pub entries: Vec<Option<Symbol>>,
    /// One for each of [`Plan::variables`].
    pub variables: Vec<Option<String>>,
}

/// A compiled [`Entry`].
#[derive(Clone, Debug)]
pub struct Symbol {
    /// Its name in the cubin and the PTX.
    pub lowered: String,
    /// The value of [`Kernel::shared_bytes`](cuda_inline_model::block::Kernel::shared_bytes).
    pub shared_bytes: Option<u64>,
    /// Each parameter whose type only the compiler knows.
    pub unseen: Vec<Unseen>,
}

/// What the compiler says of a parameter that the reader could not lay out.
#[derive(Clone, Copy, Debug)]
pub struct Unseen {
    /// Its place among the parameters.
    pub position: usize,
    /// Its size in bytes.
    pub size: usize,
    /// Whether none of those bytes holds data.
    pub is_empty: bool,
}

impl Symbols {
    /// Reads them from what `plan` was compiled to.
    pub fn of(block: &Block, plan: &Plan, artifact: &Artifact) -> Symbols {
        let mut names = artifact.lowered.iter();
        let existing = |name: &String| probe::value(name).is_none().then(|| name.clone());
        let entries = block.kernels_of(plan).map(|kernel| {
            let lowered = names.next().and_then(existing);
            let shared_bytes = kernel
                .shared_bytes
                .as_ref()
                .and_then(|_| probe::value(names.next()?));
            let positions =
                (0..kernel.parameters.len()).filter(|&it| kernel.parameters[it].is_unseen);
            let unseen = positions.map(|position| {
                let extent = names.next().and_then(|it| probe::value(it)).unwrap_or(0);
                Unseen {
                    position,
                    size: (extent / 2) as usize,
                    is_empty: extent % 2 == 1,
                }
            });
            let unseen = unseen.collect();
            lowered.map(|lowered| Symbol {
                lowered,
                shared_bytes,
                unseen,
            })
        });
        Symbols {
            entries: entries.collect(),
            variables: names.map(existing).collect(),
        }
    }
}

impl<'a> Subject<'a> {
    /// What `diagnostic` is about, if it comes from our assertions rather than the user's text.
    pub fn of(plan: &'a Plan, diagnostic: &Diagnostic) -> Option<Self> {
        let file = diagnostic.file.as_ref()?;
        let number: usize = file.strip_prefix(ASSERTIONS)?.parse().ok()?;
        match number.checked_sub(plan.entries.len()) {
            None => Some(Subject::Entry(&plan.entries[number])),
            Some(index) => plan.variables.get(index).copied().map(Subject::Variable),
        }
    }
}

/// The parameter types that the compiler gives `entry`, for a message about a refusal.
pub fn signature_seen(block: &Block, plan: &Plan, entry: &Entry, arch: Arch) -> Option<String> {
    let mut request = Request::of(block, plan, arch);
    let assertions = request.source.find(&format!("#line 1 \"{ASSERTIONS}"))?;
    request.source.replace_range(assertions.., probe::PRELUDE);
    let kernel = &block.kernels[entry.kernel];
    request.names = vec![probe::signature_expression(
        &entry.instance.substitute(&kernel.spelling),
    )];
    request.goal = Goal::Syntax;
    let parameters = probe::signature(crate::compile(&request).ok()?.lowered.first()?)?;
    let spellings: Vec<_> = parameters.into_iter().map(|it| it.spelling).collect();
    Some(spellings.join(", "))
}
