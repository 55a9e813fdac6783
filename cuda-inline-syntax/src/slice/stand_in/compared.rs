//! Classes from headers that are left out, where code only compares them with other types.
//!
//! `is_same<T, std::string>` is false for every type that device code has, and stays so with a
//! dropped type in that place. So does a default argument that no one looks into.

use super::{HOST_VALUE, Replacement, Writer};
use crate::slice::node::own_spans;
use crate::symbol::sym;
use crate::token::Span;

impl Writer<'_> {
    /// The changes that a declaration needs although it is kept whole.
    pub fn repairs(&self) -> Vec<Replacement> {
        let (item, stream) = (self.nodes.item(self.node), &self.nodes.model.stream);
        let open = stream.find(item.template, &[sym::LESS]);
        let parameters = open.into_iter().flat_map(|it| self.arguments(it));
        let defaults = parameters.filter_map(|it| stream.split_default(it).1);
        let mut changes: Vec<_> = defaults.filter_map(|it| self.set_aside(it)).collect();
        changes.extend(own_spans(item).into_iter().flat_map(|it| self.compared(it)));
        let error_paths = self.nodes.list[self.node].error_paths.iter();
        changes.extend(error_paths.map(|&it| match stream.symbol(it.start) {
            sym::THROW => Replacement::new(it, "::__cuda_inline::__throw()"),
            _ => Replacement::new(it, HOST_VALUE),
        }));
        changes.extend(self.host_fields());
        changes.sort_by_key(|change| change.span.start);
        changes.dedup_by(|inner, outer| inner.span.start < outer.span.end);
        changes
    }

    /// A change for each such class that `is_same` is given in `span`.
    pub(super) fn compared(&self, span: Span) -> Vec<Replacement> {
        let is_test = |&at: &usize| matches!(self.nodes.model.text(at), "is_same" | "is_same_v");
        let tests = (span.start..span.end).filter(is_test);
        let types = tests.flat_map(|at| self.arguments(at + 1));
        types.filter_map(|it| self.set_aside(it)).collect()
    }

    /// What stands between the `<` at `open` and its `>`.
    pub(super) fn arguments(&self, open: usize) -> Vec<Span> {
        let stream = &self.nodes.model.stream;
        let end = (self.symbol(open) == sym::LESS).then(|| stream.after_angles(open));
        let list = end.flatten().map(|end| Span::new(open + 1, end - 1));
        list.map_or(Vec::new(), |it| stream.split(it))
    }

    pub(super) fn set_aside(&self, ty: Span) -> Option<Replacement> {
        let (last, end) = self.nodes.model.stream.path(ty.start)?;
        let is_qualified = end == ty.end && self.symbol(ty.start + 1) == sym::SCOPE;
        let doubt = is_qualified.then(|| self.evidence.words.in_head(ty.start, &self.locals))??;
        let is_member = self.symbol(last - 2) == sym::GREATER;
        let is_class = !is_member && !self.describe(ty.start, doubt).may_be_number;
        let number = super::number_of(&self.print(ty));
        (is_class && doubt.is_certain() && self.evidence.words.has_host_headers)
            .then(|| Replacement::new(ty, format!("::__cuda_inline::__dropped<{number}>")))
    }
}
