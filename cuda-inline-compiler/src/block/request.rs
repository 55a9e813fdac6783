//! The request that compiles one module of a block.
//!
//! Its source is a prelude, the block's own text, and assertions that the compiler sees each type
//! and signature as the Rust side does. So a signature that we misread can refuse a kernel, but
//! never gives it wrong arguments.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use cuda_inline_model::block::{
    Block, Claim, Define, Entry, Macros, Needs, Plan, ROOT_NAME, Variable,
};
use cuda_inline_model::library::{self, LibraryType};
use cuda_inline_model::toolkits::VersionMacro;
use cuda_inline_model::{is_word_char, leading_name, shared};

use super::{claim, lent, tag};
use crate::diagnostic::{ASSERTIONS, PRELUDE};
use crate::{Arch, Code, Header, Request, probe};

/// The assertions spell types in these words, so even a macro that we missed must not change them.
const TYPE_KEYWORDS: &str = "void bool char short int long signed unsigned float double const";

impl Request {
    /// The request that compiles `plan` to a cubin for `arch`.
    pub fn of(block: &Block, plan: &Plan, arch: Arch) -> Request {
        let tag = tag::define(block, plan);
        let tagged = |text: String| {
            if tag.is_some() {
                tag::insert(&text)
            } else {
                text
            }
        };
        let mut texts = block.texts(plan).into_iter().map(tagged);
        // A header that came before the text would miss the macros with which that sets it up.
        let is_configured = block.files.iter().any(|it| configures_headers(&it.text));
        let is_late = |header: &&str| is_configured && library::is_header(header);
        let (late, early): (Vec<_>, Vec<_>) = implied_headers(block, plan).partition(is_late);
        let mut writer = Writer {
            block,
            text: prelude(block, &early) + tag.as_ref().map_or("", |_| tag::PRELUDE),
            names: Vec::new(),
            asserted: BTreeSet::new(),
        };
        writer.write(plan, &(texts.next().unwrap_or_default() + &includes(&late)));
        let headers = block.files.iter().skip(1).zip(texts);
        Request {
            headers: headers
                .map(|(file, text)| Header::new(&file.name, text))
                .collect(),
            flags: block.flags.clone(),
            defines: plan.defines.iter().chain(&tag).cloned().collect(),
            names: writer.names,
            libraries: block.libraries.clone(),
            device_runtime: block.kernels_of(plan).any(|it| it.reaches.device_runtime),
            ..Request::new(label(block, plan), arch, writer.text)
        }
    }
}

fn label(block: &Block, plan: &Plan) -> String {
    let contents = match &plan.entries[..] {
        [entry] => block.kernels[entry.kernel].display(&entry.instance),
        entries => format!("{} kernels", entries.len()),
    };
    format!(
        "{}: {contents}{}",
        block.label,
        Define::label(&plan.defines)
    )
}

fn configures_headers(text: &str) -> bool {
    let mut names = text.split("define").skip(1).map(str::trim_start);
    names.any(library::configures_headers)
}

fn implied_headers<'a>(block: &'a Block, plan: &Plan) -> impl Iterator<Item = &'a str> {
    // The CUB of CUDA 12.9 uses `std::is_pointer` without including its header.
    let uses_cub = |text: &str| text.contains("<cub/") && Code::of(text).names_header_in("cub");
    let for_cub = block.files.iter().any(|file| uses_cub(&file.text));
    // A template can be given a type by Rust although its block never includes the header.
    let arguments = plan.entries.iter().flat_map(|it| &it.instance.arguments);
    let lent = claims_of(plan).filter(|it| shared::split(&it.spelling).is_some());
    let arguments = arguments.chain(lent.flat_map(|it| &it.fields).map(|it| &it.spelling));
    let words = arguments.flat_map(|it| it.split("::").skip(1).map(leading_name));
    let types = words.filter_map(|word| LibraryType::named(word).filter(|it| it.name == word));
    let for_arguments: BTreeSet<_> = types.filter_map(|it| it.header).collect();

    let implied = block.slicing.implied_headers.iter().map(String::as_str);
    implied
        .chain(for_cub.then_some("type_traits"))
        .chain(for_arguments)
}

fn claims_of(plan: &Plan) -> impl Iterator<Item = &Claim> {
    plan.entries.iter().flat_map(|it| &it.instance.claims)
}

fn includes(headers: &[&str]) -> String {
    String::from_iter(headers.iter().map(|it| format!("#include <{it}>\n")))
}

fn prelude(block: &Block, headers: &[&str]) -> String {
    let own = include_str!("prelude.cuh");
    let text = format!("#line 1 \"{PRELUDE}\"\n{own}{}\n", probe::PRELUDE);
    text + &includes(headers) + &block.slicing.preamble + &block.support + "\n"
}

/// The main source of a request, as it is being written.
struct Writer<'a> {
    block: &'a Block,
    text: String,
    names: Vec<String>,
    /// The types asserted so far, each with the guard under which it was.
    asserted: BTreeSet<(&'a str, Option<&'a str>)>,
}

impl<'a> Writer<'a> {
    fn write(&mut self, plan: &'a Plan, root: &str) {
        self.text += &format!("#line 1 \"{ROOT_NAME}\"\n{root}");
        let own = lent::definitions(claims_of(plan)) + &self.block.constant_assertions;
        if !own.is_empty() {
            self.text += &format!("#line 1 \"{ASSERTIONS}shared\"\n{own}");
        }
        for (number, entry) in plan.entries.iter().enumerate() {
            self.write_shared_bytes(number, entry);
        }
        let start = self.text.len();
        for (number, entry) in plan.entries.iter().enumerate() {
            self.write_entry(number, entry);
        }
        for (number, &variable) in (plan.entries.len()..).zip(&plan.variables) {
            self.write_variable(number, &self.block.variables[variable]);
        }
        self.undefine_from(start);
    }

    /// The expression is the user's, and so comes while their macros still hold.
    fn write_shared_bytes(&mut self, number: usize, entry: &Entry) {
        let kernel = &self.block.kernels[entry.kernel];
        let Some(bytes) = &kernel.shared_bytes else {
            return;
        };
        let bytes = kernel.to_compile(&entry.instance).substitute(bytes);
        let guard = kernel.needs.guard.as_deref().unwrap_or("1");
        self.text += &format!(
            "#line 1 \"{ASSERTIONS}{number}\"\n#if {guard}\n\
             constexpr long long __cuda_inline_bytes{number} = ({bytes});\n\
             static_assert(({bytes}) >= 0, \"shared_bytes is negative\");\n#endif\n"
        );
    }

    /// What we write from `start` on is expanded already, so no macro of the user's may change it.
    fn undefine_from(&mut self, start: usize) {
        let words = self.text[start..].split(|it| !is_word_char(it));
        let words = LazyCell::new(|| BTreeSet::from_iter(words));
        let Macros { tunable, fixed, .. } = &self.block.macros;
        let macros = tunable.iter().chain(fixed.iter().map(|it| &it.name));
        // Those of the toolkit are in the guards.
        let is_toolkits =
            |name: &str| name.starts_with("__") || VersionMacro::named(name).is_some();
        let clashing = macros.filter(|it| words.contains(it.as_str()) && !is_toolkits(it));
        let names = TYPE_KEYWORDS.split(' ').chain(clashing.map(String::as_str));
        let directives = String::from_iter(names.map(|it| format!("#undef {it}\n")));
        drop(words);
        self.text.insert_str(start, &directives);
    }

    fn write_entry(&mut self, number: usize, entry: &'a Entry) {
        let kernel = &self.block.kernels[entry.kernel];
        let instance = kernel.to_compile(&entry.instance);
        let types: Vec<_> = kernel.parameters.iter().map(|it| &*it.spelling).collect();
        // The cast picks the overload and confirms its type in one step.
        let cast = format!("static_cast<void (*)({})>", types.join(", "));
        let address = instance.substitute(&format!("{cast}(&{})", kernel.spelling));
        self.write_claims(number, &kernel.needs, &entry.instance.claims);
        self.text += &format!("using __cuda_inline_entry{number} = decltype({address});\n");
        let mut names = vec![address];
        if kernel.shared_bytes.is_some() {
            names.push(probe::value_expression(&format!(
                "__cuda_inline_bytes{number}"
            )));
        }
        for parameter in kernel.parameters.iter().filter(|it| it.is_unseen) {
            let ty = instance.substitute(&parameter.spelling);
            let extent = format!(
                "::__cuda_inline::__extent<void(::__cuda_inline::__identity<{ty}>)>::__value"
            );
            self.text += &format!("static_assert({extent} > 0, \"\");\n");
            names.push(probe::value_expression(&extent));
        }
        self.write_names(&kernel.needs, names);
    }

    fn write_variable(&mut self, number: usize, variable: &'a Variable) {
        let Variable { name, spelling, .. } = variable;
        self.write_claims(number, &variable.needs, &[]);
        self.text += &format!(
            "static_assert(::__cuda_inline::__alike<decltype(::{name}), {spelling}>::__holds, \
             \"Rust expects that {name} is of type {spelling}\");\n"
        );
        self.write_names(&variable.needs, vec![format!("&::{name}")]);
    }

    /// Opens the file and the guard of subject `number`, which [`Self::write_names`] closes.
    fn write_claims(&mut self, number: usize, needs: &'a Needs, of_arguments: &'a [Claim]) {
        let guard = needs.guard.as_deref();
        self.text += &format!("#line 1 \"{ASSERTIONS}{number}\"\n");
        self.text.extend(guard.map(|it| format!("#if {it}\n")));
        let claims = needs.claims.iter().map(|&claim| &self.block.claims[claim]);
        for (index, claim) in claims.chain(of_arguments).enumerate() {
            // A claim from a template argument may contradict the block's own, so it always counts.
            if self.asserted.insert((&claim.spelling, guard)) || index >= needs.claims.len() {
                self.text += &claim::assertions(claim, self.text.len());
            }
        }
    }

    /// Where a guard fails, the names stand for a value instead. The compile then succeeds and is
    /// cached, and [`Symbols`](super::Symbols) tells the two apart.
    fn write_names(&mut self, needs: &Needs, names: Vec<String>) {
        if needs.guard.is_none() {
            return self.names.extend(names);
        }
        let mut absent = String::new();
        for name in names {
            let alias = format!("__CUDA_INLINE_NAME_{}", self.names.len());
            self.text += &format!("#define {alias} {name}\n");
            absent += &format!("#define {alias} {}\n", probe::value_expression("0"));
            self.names.push(alias);
        }
        self.text += &format!("#else\n{absent}#endif\n");
    }
}
