//! The compiles of one block that can use every core.

use cuda_inline_compiler::block::{Embedded, Holdings};
use cuda_inline_compiler::{Arch, Artifact, Error, Request, Toolkit, on_every_core};
use cuda_inline_model::block::{Block, Define, Plan};

use crate::environment;

/// Puts what compiles into the cache, where whoever goes through the requests in turn finds it.
pub fn compile_ahead(requests: &[Request]) {
    let cache = environment::cache();
    if requests.len() > 1 && cache.dir().is_some() {
        on_every_core(requests, |request| drop(cache.fetch(request, None)));
    }
}

/// For each architecture, the encoded [`Embedded`].
pub fn embed(block: &Block, archs: &[Arch]) -> Vec<Result<Vec<u8>, Error>> {
    let plans = Embedded::divide(block);
    let modules = archs
        .iter()
        .flat_map(|&arch| plans.iter().map(move |plan| (plan, arch)));
    let compiled = on_every_core(&Vec::from_iter(modules), |&(plan, arch)| {
        compile(block, plan, arch)
    });
    let encode = |(&arch, results): (&Arch, &[Result<Artifact, Error>])| {
        let mut artifacts = results.iter().cloned().collect::<Result<Vec<_>, _>>()?;
        if share_something(block, &plans, &artifacts) {
            artifacts = vec![compile(block, &block.plan_whole(), arch)?];
        }
        let toolkit = Toolkit::choose(arch, None)?.version();
        Ok(Embedded::encode(arch, toolkit, &[], &artifacts))
    };
    archs
        .iter()
        .zip(compiled.chunks(plans.len()))
        .map(encode)
        .collect()
}

/// For each variant and architecture, the encoded [`Embedded`].
pub fn embed_variants(
    block: &Block,
    variants: &[(&[Define], Arch)],
) -> Vec<Result<Vec<u8>, Error>> {
    on_every_core(variants, |&(defines, arch)| {
        let artifact = compile(block, &block.plan_embedded(defines), arch)?;
        let toolkit = Toolkit::choose(arch, None)?.version();
        Ok(Embedded::encode(arch, toolkit, defines, &[artifact]))
    })
}

fn compile(block: &Block, plan: &Plan, arch: Arch) -> Result<Artifact, Error> {
    let request = Request::of(block, plan, arch);
    Ok(environment::cache().fetch(&request, None)?.0)
}

/// The front end can miss a variable or an address that kernels share. The compiled code tells.
fn share_something(block: &Block, plans: &[Plan], artifacts: &[Artifact]) -> bool {
    let modules = plans.iter().zip(artifacts).filter(|_| plans.len() > 1);
    let held = Vec::from_iter(modules.map(|(plan, artifact)| Holdings::of(block, plan, artifact)));
    (0..held.len()).any(|at| held[..at].iter().any(|it| it.clash(&held[at]).is_some()))
}
