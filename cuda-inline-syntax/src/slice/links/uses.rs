//! The edges that lead from a declaration to what it uses.

use super::{Linker, MOST_NAMESAKES};
use crate::model::Takes;
use crate::parse::ItemKind;
use crate::reading::Reading;
use crate::slice::doubt::really_names;
use crate::slice::vocabulary::Grade;
use crate::source::Sources;
use crate::symbol::{BySymbol, Symbol, sym};

impl Linker<'_> {
    pub(super) fn link_uses(&mut self, node: usize) {
        let mentions = &self.nodes.list[node].mentions;
        for &name in mentions.names.iter().chain(&mentions.possible) {
            if !self.is_only_local(node, name) {
                self.graph.link(node, self.graph.name(name));
            }
        }
        for &name in &mentions.members {
            self.graph.link(node, self.graph.member_name(name));
        }
        self.link_named_kernels(node);
        self.link_doubted(node);
        self.link_unmarked_methods(node);
        let item = self.nodes.item(node);
        let is_declared_by_class = item.is_out_of_line && item.specialises().is_none();
        if (self.doubts.has(node) || self.uses_libraries) && !is_declared_by_class {
            self.link_head(node);
        }
    }

    /// Whether the node has a variable of this name, and nothing else has it but a host variable.
    /// That one then needs no stand-in: were it meant, the compiler would find nothing instead.
    fn is_only_local(&self, node: usize, name: Symbol) -> bool {
        let nodes = self.nodes;
        matches!(nodes.named.all(name), &[only] if nodes.kind(only) == ItemKind::HostVariable)
            && nodes.members.all(name).is_empty()
            && nodes.usage(node).declared.contains(&name)
            && nodes.list[node].item.function().is_some()
    }

    /// A stand-in does without the doubted names in its head, and needs the others.
    fn link_head(&mut self, node: usize) {
        let (words, stream) = (&self.evidence.words, &self.nodes.model.stream);
        let locals = words.locals(node);
        let mut spans = words.head_spans(node);
        // A specialisation that device code may select keeps its text.
        let item = self.nodes.item(node);
        spans.extend(
            item.specialises()
                .filter(|_| item.function().is_none())
                .map(|_| item.span),
        );
        for span in spans {
            for token in stream.slice(span).iter().filter(|it| it.is_name()) {
                let name = token.symbol;
                if !locals.contains(&name) && !self.doubts.names.has(name) {
                    self.graph
                        .link(self.graph.head(node), self.graph.name(name));
                }
            }
        }
    }

    /// A kernel's name is often a local's too, so it counts only in a launch, in a `decltype` and
    /// where its address is taken.
    fn link_named_kernels(&mut self, node: usize) {
        let (nodes, item) = (self.nodes, self.nodes.item(node));
        let mentions = &nodes.list[node].mentions;
        let is_code = matches!(
            item.kind,
            ItemKind::Kernel | ItemKind::DeviceFunction | ItemKind::Record
        );
        let is_certain = mentions.may_name_kernel || !is_code;
        let names: Vec<&Symbol> = match is_certain {
            true => mentions.names.iter().chain(&mentions.possible).collect(),
            false => mentions.operands.iter().collect(),
        };
        for &name in names.into_iter().filter(|name| !item.names.contains(name)) {
            let is_meant = || is_certain || !self.is_variable_of(node, name);
            let kernels = nodes.named.all(name).iter();
            let kernels = kernels.filter(|&&it| nodes.kind(it) == ItemKind::Kernel && is_meant());
            let kernels: Vec<usize> = kernels.copied().collect();
            self.graph.edges[node].extend(kernels);
        }
    }

    fn is_variable_of(&self, node: usize, name: Symbol) -> bool {
        self.nodes.usage(node).declared.contains(&name)
            || self.evidence.words.locals(node).contains(&name)
    }

    /// Keeps a doubted declaration whole where code really needs it, and it is the only meaning of
    /// its name or probably compiles. Either the doubt is wrong, or the compiler says what is.
    fn link_doubted(&mut self, node: usize) {
        let nodes = self.nodes;
        for &name in &nodes.list[node].mentions.names {
            let is_only_meaning = self.doubts.names.has(name);
            let candidates = nodes.named.all(name).iter();
            let most = if is_only_meaning {
                usize::MAX
            } else {
                MOST_NAMESAKES
            };
            for &target in candidates.take(most).filter(|&&it| self.doubts.has(it)) {
                let is_slight = self.doubts.grade(target) == Some(Grade::Slight)
                    && !nodes.item(node).names.contains(&name);
                if (is_only_meaning || is_slight)
                    && self.may_be_whole(target)
                    && really_names(nodes, node, name, nodes.kind(target))
                {
                    self.graph.link(node, target);
                }
            }
        }
    }

    fn may_be_whole(&self, node: usize) -> bool {
        let (item, is_in_root) = (self.nodes.item(node), self.nodes.list[node].file == 0);
        let is_addition = item.is_out_of_line || item.specialises().is_some();
        let is_hopeless = || match item.kind {
            ItemKind::HostFunction => self
                .evidence
                .lacking(node)
                .is_some_and(|it| it.is_certain()),
            _ => is_addition && self.doubts.is_certain(node),
        };
        let may_stay = match item.kind {
            // NVRTC refuses to see one that is marked, and a call of that name may mean another.
            ItemKind::HostFunction => {
                let is_marked = self
                    .nodes
                    .model
                    .stream
                    .find(item.span, &[sym::HOST])
                    .is_some();
                let is_spared = is_marked && self.evidence.expects_host_code(node);
                !item.is_out_of_line && !is_spared
            }
            ItemKind::HostVariable => !item.is_out_of_line && is_in_root && !self.is_dynamic(node),
            _ => true,
        };
        may_stay
            && self.doubts.selectors[node].is_none()
            && !(self.evidence.expects_host_code(node) && is_hopeless())
    }

    /// Whether a host variable's initialiser needs the host.
    fn is_dynamic(&self, node: usize) -> bool {
        self.evidence.lacking(node).is_some()
    }

    /// Keeps a method of the root text that device code calls but that lacks `__device__`.
    fn link_unmarked_methods(&mut self, index: usize) {
        let (nodes, node) = (self.nodes, &self.nodes.list[index]);
        let is_unmarked =
            |&it: &usize| nodes.kind(it) == ItemKind::HostFunction && nodes.list[it].file == 0;
        for &name in &node.mentions.members {
            let methods = nodes.members.all(name);
            if methods.len() > MOST_NAMESAKES || !methods.iter().all(is_unmarked) {
                continue;
            }
            let knows_class = |&&method: &&usize| {
                nodes.list[method].owner.is_some_and(|owner| {
                    let class = nodes.item(owner).names.first();
                    node.owner == Some(owner)
                        || class.is_some_and(|it| *it != name && node.mentions.names.contains(it))
                })
            };
            if methods.iter().any(|it| knows_class(&it))
                && nodes.usage(index).called.contains(&name)
            {
                self.graph.edges[index].extend(methods.iter().filter(knows_class));
            }
        }
    }

    /// Adds what kernels use without naming it.
    pub(super) fn link_kernels(&mut self, readings: &[Reading]) {
        let nodes = self.nodes;
        let mut is_linked = vec![false; nodes.list.len()];
        let mut generals: BySymbol<Option<Vec<usize>>> = BySymbol::default();
        for kernel in readings.iter().flat_map(|reading| &reading.parsed.kernels) {
            let node = nodes.places.node_at(kernel.name);
            let Some(node) = node.filter(|&it| !std::mem::replace(&mut is_linked[it], true)) else {
                continue;
            };
            self.graph.link(node, self.graph.implicit());
            if kernel
                .template
                .iter()
                .flatten()
                .any(|it| it.takes != Takes::Value)
            {
                self.graph.link(node, self.graph.records());
            }
            if kernel.is_specialisation() {
                let name = nodes.model.stream.symbol(kernel.name);
                let generals = generals
                    .entry(name)
                    .get_or_insert_with(|| self.general_kernels(name));
                self.graph.edges[node].extend_from_slice(generals);
            }
        }
    }

    fn general_kernels(&self, name: Symbol) -> Vec<usize> {
        let nodes = self.nodes;
        let is_general = |&other: &usize| {
            nodes.kind(other) == ItemKind::Kernel
                && nodes.model.stream.symbol(nodes.item(other).span.start + 2) != sym::GREATER
        };
        nodes
            .named
            .all(name)
            .iter()
            .copied()
            .filter(is_general)
            .collect()
    }

    /// A macro leads to the names in all its definitions, since another target or a run-time define
    /// may choose another.
    pub(super) fn link_macros(&mut self, sources: &Sources) {
        for tokens in sources.definitions() {
            if let [name, body @ ..] = tokens {
                for token in body.iter().filter(|token| token.is_name()) {
                    self.graph
                        .link(self.graph.name(name.symbol), self.graph.name(token.symbol));
                }
            }
        }
    }
}
