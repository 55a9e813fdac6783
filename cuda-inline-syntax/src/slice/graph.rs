//! What refers to what.
//!
//! References go by name alone, so a use of one overload keeps them all. Each name is a vertex of
//! its own between its users and its declarations, which keeps the edges linear in the text.

use super::host::{HostOnly, Selector, really_names};
use super::node::Nodes;
use crate::model::Takes;
use crate::parse::ItemKind;
use crate::read::Reading;
use crate::source::Sources;
use crate::symbol::{BySymbol, Symbol, sym};

/// The vertices are the nodes, then the symbols, then two more.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub edges: Vec<Vec<usize>>,
    node_count: usize,
}

impl Graph {
    pub fn name(&self, symbol: Symbol) -> usize {
        self.node_count + symbol as usize
    }

    pub fn is_node(&self, vertex: usize) -> bool {
        vertex < self.node_count
    }

    /// Leads to what any code may use without naming it.
    pub fn implicit(&self) -> usize {
        self.edges.len() - 2
    }

    /// Leads to the records that a template may be given.
    pub fn records(&self) -> usize {
        self.edges.len() - 1
    }

    pub fn new(nodes: &Nodes, host: &HostOnly, sources: &Sources) -> Graph {
        let node_count = nodes.list.len();
        let mut graph = Graph {
            edges: vec![Vec::new(); node_count + nodes.model.symbols.count() + 2],
            node_count,
        };
        for index in 0..node_count {
            graph.link_declaration(nodes, host, index);
        }
        let mut host_members: BySymbol<Vec<usize>> = BySymbol::default();
        for (index, node) in nodes
            .list
            .iter()
            .enumerate()
            .filter(|(index, node)| node.owner.is_some() && host.nodes[*index])
        {
            for &name in &node.item.names {
                match node.item.kind {
                    ItemKind::HostFunction
                        if node.file == 0 && nodes.members.all(name).len() <= MOST_NAMESAKES =>
                    {
                        host_members.entry(name).push(index)
                    }
                    // Nothing but its name says whether such a member is used.
                    ItemKind::Alias | ItemKind::Constant | ItemKind::ConstexprFunction(_) => {
                        let name = graph.name(name);
                        graph.edges[name].push(index);
                    }
                    _ => {}
                }
            }
        }
        for index in 0..node_count {
            graph.link_uses(nodes, host, index);
            graph.link_host_methods(nodes, &host_members, index);
        }
        graph.link_macros(sources);
        graph
    }

    /// Adds the edges that lead to a node.
    fn link_declaration(&mut self, nodes: &Nodes, host: &HostOnly, index: usize) {
        let node = &nodes.list[index];
        let item = node.item;
        let is_device_code = matches!(
            item.kind,
            ItemKind::DeviceFunction | ItemKind::DeviceVariable
        );
        let is_wanted = !host.nodes[index] || is_device_code;
        let mut from = Vec::new();
        match (node.owner, host.selectors[index]) {
            (Some(owner), _) => {
                from.extend((is_wanted || item.kind == ItemKind::Unparsed).then_some(owner))
            }
            (_, Some(Selector::Declared(name))) => {
                // A template may be defined in its specialisations alone.
                let all = nodes.named.all(name);
                from.extend(
                    all.iter()
                        .find(|&&it| !nodes.is_secondary(it))
                        .or(all.first()),
                )
            }
            (_, None) if is_wanted && !matches!(item.kind, ItemKind::Kernel | ItemKind::Open) => {
                let is_host_code = |&name: &Symbol| {
                    host.names.has(name)
                        && matches!(
                            nodes.kind(nodes.named.all(name)[0]),
                            ItemKind::HostFunction | ItemKind::HostVariable
                        )
                };
                let is_surely_host = || {
                    host.nodes[index]
                        && (host.is_direct[index] || node.mentions.names.iter().any(is_host_code))
                };
                from.extend(item.names.iter().map(|&name| self.name(name)));
                from.extend((item.is_implicit && !is_surely_host()).then(|| self.implicit()));
                from.extend((item.kind == ItemKind::Record).then(|| self.records()));
            }
            // A library's operators and overloads must not go missing from under its types.
            (_, None)
                if matches!(item.kind, ItemKind::ConstexprFunction(_))
                    && host.is_in_library(node)
                    && !host.is_direct[index] =>
            {
                if item.is_implicit {
                    let names = node
                        .mentions
                        .names
                        .iter()
                        .filter(|&&name| host.names.has(name));
                    let declarations = names.filter_map(|&name| nodes.named.all(name).first());
                    from.extend(declarations.filter(|&&it| nodes.kind(it) == ItemKind::Record));
                } else {
                    let overloaded = item.names.iter().filter(|&&name| !host.names.has(name));
                    from.extend(overloaded.map(|&name| self.name(name)));
                }
            }
            _ => {}
        }
        from.into_iter()
            .for_each(|from| self.edges[from].push(index));
    }

    fn link_uses(&mut self, nodes: &Nodes, host: &HostOnly, index: usize) {
        let node = &nodes.list[index];
        let mentions = &node.mentions;
        let named = || mentions.names.iter().chain(&mentions.possible);
        let mut edges: Vec<usize> = named().map(|&name| self.name(name)).collect();
        let is_function = matches!(
            node.item.kind,
            ItemKind::Kernel | ItemKind::DeviceFunction | ItemKind::Record
        );
        if mentions.may_name_kernel || !is_function {
            let others = named()
                .filter(|name| !node.item.names.contains(name))
                .flat_map(|&name| nodes.named.all(name));
            edges.extend(others.filter(|&&target| nodes.kind(target) == ItemKind::Kernel));
        }
        for &name in &mentions.members {
            let members = nodes.members.all(name).iter().take(MOST_NAMESAKES);
            edges.extend(members.filter(|&&member| {
                host.nodes[member] && matches!(nodes.kind(member), ItemKind::ConstexprFunction(_))
            }));
        }
        // What was taken for host code is kept where device code needs it: either that was wrong,
        // or the compiler will say what is.
        for &name in mentions.names.iter().filter(|&&name| host.names.has(name)) {
            edges.extend(nodes.named.all(name).iter().filter(|&&target| {
                let (kind, declared) = (nodes.kind(target), &nodes.list[target]);
                let may_stay = match kind {
                    ItemKind::HostFunction => !declared.item.is_out_of_line,
                    ItemKind::HostVariable => !declared.item.is_out_of_line && declared.file == 0,
                    _ => true,
                };
                may_stay
                    && host.selectors[target].is_none()
                    && really_names(nodes, index, name, kind)
            }));
        }
        self.edges[index].append(&mut edges);
    }

    /// Keeps a method of the root text that device code calls but that lacks `__device__`.
    fn link_host_methods(
        &mut self,
        nodes: &Nodes,
        host_methods: &BySymbol<Vec<usize>>,
        index: usize,
    ) {
        let node = &nodes.list[index];
        for &name in node
            .mentions
            .members
            .iter()
            .filter(|&&name| host_methods.all(name).len() == nodes.members.all(name).len())
        {
            let knows_class = |&&method: &&usize| {
                nodes.list[method].owner.is_some_and(|owner| {
                    let class = nodes.list[owner].item.names.first();
                    node.owner == Some(owner)
                        || class.is_some_and(|class| {
                            *class != name && node.mentions.names.contains(class)
                        })
                })
            };
            self.edges[index].extend(host_methods.all(name).iter().filter(knows_class));
        }
    }

    /// Adds what kernels use without naming it.
    pub fn link_kernels(&mut self, nodes: &Nodes, readings: &[Reading]) {
        let mut is_linked = vec![false; nodes.list.len()];
        let mut generals: BySymbol<Option<Vec<usize>>> = BySymbol::default();
        for kernel in readings.iter().flat_map(|reading| &reading.parsed.kernels) {
            let Some(node) = nodes
                .places
                .node_at(kernel.name)
                .filter(|&node| !std::mem::replace(&mut is_linked[node], true))
            else {
                continue;
            };
            let takes_type = kernel
                .template
                .iter()
                .flatten()
                .any(|parameter| parameter.takes != Takes::Value);
            let mut edges = vec![self.implicit()];
            edges.extend(takes_type.then(|| self.records()));
            if kernel.is_specialisation() {
                let stream = &nodes.model.stream;
                let is_general = |&&other: &&usize| {
                    nodes.kind(other) == ItemKind::Kernel
                        && stream.symbol(nodes.list[other].item.span.start + 2) != sym::GREATER
                };
                let name = stream.symbol(kernel.name);
                edges.extend_from_slice(generals.entry(name).get_or_insert_with(|| {
                    nodes
                        .named
                        .all(name)
                        .iter()
                        .filter(is_general)
                        .copied()
                        .collect()
                }));
            }
            self.edges[node].append(&mut edges);
        }
    }

    /// A macro leads to the names in all its definitions, since another target or a run-time define
    /// may choose another.
    fn link_macros(&mut self, sources: &Sources) {
        for tokens in sources.definitions() {
            if let [name, body @ ..] = tokens {
                let targets: Vec<usize> = body
                    .iter()
                    .filter(|token| token.is_name())
                    .map(|token| self.name(token.symbol))
                    .collect();
                let from = self.name(name.symbol);
                self.edges[from].extend(targets);
            }
        }
    }

    pub fn reachable(&self, from: impl IntoIterator<Item = usize>) -> Vec<bool> {
        reachable(&self.edges, from)
    }

    /// The vertices from which one of `targets` can be reached.
    pub fn reaching(&self, targets: Vec<usize>) -> Vec<bool> {
        let mut reversed = vec![Vec::new(); self.edges.len()];
        for (from, edges) in self
            .edges
            .iter()
            .enumerate()
            .filter(|_| !targets.is_empty())
        {
            edges.iter().for_each(|&to| reversed[to].push(from));
        }
        reachable(&reversed, targets)
    }
}

/// How many members of one name are told apart, which keeps the work linear.
const MOST_NAMESAKES: usize = 16;

fn reachable(edges: &[Vec<usize>], from: impl IntoIterator<Item = usize>) -> Vec<bool> {
    let mut reached = vec![false; edges.len()];
    let mut pending: Vec<usize> = from.into_iter().collect();
    while let Some(vertex) = pending.pop() {
        if !reached[vertex] {
            reached[vertex] = true;
            pending.extend_from_slice(&edges[vertex]);
        }
    }
    reached
}
