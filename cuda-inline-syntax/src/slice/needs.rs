//! What code needs from outside its text: headers and the device runtime.

use std::collections::BTreeSet;

use cuda_inline_model::{library, std_names};

use super::graph::Graph;
use super::keep::Kept;
use super::node::{Node, Nodes};
use super::vocabulary::Vocabulary;
use crate::library::names;
use crate::parse::ItemKind;
use crate::preprocess::Findings;
use crate::symbol::{Symbol, sym};
use crate::token::Token;

/// The vertices that lead to a launch or another call into the device runtime.
pub fn device_runtime(nodes: &Nodes, graph: &Graph, kept: &Kept) -> Vec<bool> {
    let symbols = 0..nodes.model.symbols.count() as Symbol;
    let is_runtime: Vec<bool> = symbols
        .map(|name| names::is_device_runtime(nodes.text(name)))
        .collect();
    let calls = |node: &Node| {
        node.mentions
            .names
            .iter()
            .any(|&name| is_runtime[name as usize])
    };
    graph.reaching(
        kept.matching(|node| nodes.list[node].mentions.launches || calls(&nodes.list[node])),
    )
}

/// For each kernel of an included file, the left-out library that it names, if any. In the root
/// text that is a mistake, for the compiler to report.
pub fn host_libraries(nodes: &Nodes) -> Vec<Option<Symbol>> {
    let namespaces = nodes.model.scopes.iter().filter_map(|it| it.path.last());
    let declared: BTreeSet<&str> = namespaces.map(String::as_str).collect();
    let is_left_out = |&name: &Symbol| {
        names::is_host_namespace(nodes.text(name)) && !declared.contains(nodes.text(name))
    };
    let library = |node: &Node| match node.item.kind {
        ItemKind::Kernel if node.file != 0 => {
            node.mentions.qualifiers.iter().copied().find(is_left_out)
        }
        _ => None,
    };
    nodes.list.iter().map(library).collect()
}

/// The headers whose names the kept code uses and the user does not declare.
pub fn headers(
    nodes: &Nodes,
    graph: &Graph,
    kept: &Kept,
    words: &Vocabulary,
    findings: &Findings,
) -> Vec<String> {
    let mut headers = findings.implied_headers.clone();
    let standard = standard_names(nodes, kept, words).into_iter();
    headers.extend(standard.filter_map(|name| names::header_of_std(nodes.text(name))));
    headers.extend(uses_libcudacxx_math(nodes, kept).then_some("cuda-inline-libcudacxx-math.h"));
    let opens_std = opens_std(nodes);
    let mut opened = BTreeSet::new();
    let mut clashing = BTreeSet::new();
    let symbols = 0..nodes.model.symbols.count() as Symbol;
    for name in symbols.filter(|&name| kept.is_reached[graph.name(name)]) {
        let text = nodes.text(name);
        let is_users = nodes.named.all(name).iter().any(|&it| kept.is_whole(it))
            || findings.fixed.contains_key(&name)
            || findings.tunable.contains(&name);
        // Without it `sqrt(n)` and `pow(x, 2.0)` are ambiguous, whatever overloads the user adds.
        headers.extend(names::is_overloaded_math(text).then_some("math.h"));
        if !is_users {
            headers.extend(names::header_of(text));
            headers.extend(library::header_of(text).filter(|_| words.has_host_headers));
        }
        let is_function = |&node: &usize| nodes.item(node).function().is_some();
        let may_compete = words.has_host_headers && nodes.named.all(name).iter().any(is_function);
        if opens_std && (!is_users || may_compete) {
            opened.extend(header_under_using(text, findings));
        }
        if opens_std {
            clashing.extend(clashing_header(nodes, kept, name));
        }
    }
    opened.retain(|header| !clashing.contains(header.as_str()));
    let headers = headers.into_iter().map(String::from);
    Vec::from_iter(BTreeSet::from_iter(headers.chain(opened)))
}

/// Whether kept code has a using-declaration such as `using cuda::std::abs`.
fn uses_libcudacxx_math(nodes: &Nodes, kept: &Kept) -> bool {
    let declares = |tokens: &[Token]| match tokens {
        [first, cuda, _, std, _, name] if (first.symbol, std.symbol) == (sym::USING, sym::STD) => {
            nodes.text(cuda.symbol) == "cuda" && names::is_overloaded_math(nodes.text(name.symbol))
        }
        _ => false,
    };
    let mut whole = kept
        .matching(|it| nodes.list[it].mentions.names.contains(&sym::STD))
        .into_iter();
    whole.any(|node| {
        nodes
            .model
            .stream
            .slice(nodes.item(node).span)
            .windows(6)
            .any(declares)
    })
}

fn opens_std(nodes: &Nodes) -> bool {
    nodes.list.iter().any(|node| {
        let tokens = nodes.model.stream.slice(node.item.span);
        node.item.kind == ItemKind::Statement
            && matches!(tokens, [_, keyword, name, _] if (keyword.symbol, name.symbol) == (sym::NAMESPACE, sym::STD))
    })
}

/// The header for what `using namespace std` lets a plain `name` find under nvcc.
fn header_under_using(name: &str, findings: &Findings) -> Option<String> {
    if let Some(header) = std_names::borrowed_from(name) {
        let mut left_out = findings.skipped_includes.iter();
        let is_included = left_out.any(|it| it.trim_matches(['<', '>', '"']) == header);
        return is_included.then(|| std_names::borrowing_header(name));
    }
    // Of the built-in functions, only these two give other types than their namesakes.
    let differs = matches!(name, "min" | "max") || !names::is_builtin_function(name);
    Some(names::header_of_std(name).filter(|_| differs)?.into())
}

/// The header that would make a global of the user's ambiguous under `using namespace std`. nvcc
/// does not bring these two unasked, so a file that it accepts cannot be using them.
fn clashing_header(nodes: &Nodes, kept: &Kept, name: Symbol) -> Option<&'static str> {
    let cannot_overload = |&node: &usize| {
        let Node {
            item,
            owner,
            namespace,
            ..
        } = &nodes.list[node];
        let is_global = owner.is_none() && namespace.is_none();
        is_global && kept.is_whole(node) && item.function().is_none()
    };
    let header = names::header_of_std(nodes.text(name))?;
    let clashes = nodes.named.all(name).iter().any(cannot_overload);
    (clashes && matches!(header, "array" | "functional")).then_some(header)
}

/// The names in `std` that the kept code uses.
fn standard_names(nodes: &Nodes, kept: &Kept, words: &Vocabulary) -> BTreeSet<Symbol> {
    let whole = kept.matching(|_| true).into_iter();
    let whole = whole.flat_map(|node| &nodes.list[node].mentions.standard);
    let stand_ins = (0..nodes.list.len()).filter(|&node| kept.is_stand_in(node));
    let heads = stand_ins.flat_map(|node| words.head_spans(node));
    let paths = heads.flat_map(|span| nodes.model.stream.slice(span).windows(3));
    let in_heads = paths
        .filter(|it| it[0].symbol == sym::STD)
        .map(|it| it[2].symbol);
    whole.map(|used| used.0).chain(in_heads).collect()
}
