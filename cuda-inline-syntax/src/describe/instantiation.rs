//! Explicit instantiations of kernels, as in `template __global__ void fill<16>(int*);`.

use super::Describer;
use crate::Instance;
use crate::parse::{Item, ItemKind};
use crate::reading::Reading;
use crate::resolve::{Candidate, Context};
use crate::symbol::sym;
use crate::token::Span;

impl Describer<'_> {
    /// Those that every reading has, since one under a guard may not compile for other GPUs.
    pub(super) fn instantiations(
        &mut self,
        readings: &[Reading],
        kernels: &[Candidate],
    ) -> Vec<Instance> {
        let mut of_reading = |reading: &Reading| {
            let items = reading.parsed.items.iter();
            let explicit = items.filter(|it| it.kind == ItemKind::Instantiation);
            Vec::from_iter(explicit.filter_map(|it| self.instantiation(it, kernels)))
        };
        let common = readings
            .iter()
            .map(&mut of_reading)
            .reduce(|mut common, own| {
                common.retain(|it| own.iter().any(|other| other.spelling == it.spelling));
                common
            });
        common.unwrap_or_default()
    }

    // instantiation = "template" specifiers path "(" parameters ")" ";"
    fn instantiation(&mut self, item: &Item, kernels: &[Candidate]) -> Option<Instance> {
        let (model, end) = (self.model, item.span.end - 1);
        let stream = &model.stream;
        let is_last_list = |at| stream.symbol(at) == sym::OPEN_PAREN && stream.after(at) == end;
        let is_name = |&at: &usize| {
            stream
                .path(at)
                .is_some_and(|(_, after)| is_last_list(after))
        };
        let start = (item.span.start..end).find(is_name)?;
        let (span, context) = (Span::new(start, end), Context::new(item.scope));
        let instance = self.resolver().instance(span, &context, kernels).ok()?;
        let path = |scope: usize| &model.scopes[scope].path;
        let is_in_scope =
            path(kernels[instance.kernel].definition.scope).starts_with(path(item.scope));
        (is_in_scope && stream.symbol(item.span.start) == sym::TEMPLATE).then_some(instance)
    }
}
