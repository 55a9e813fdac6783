//! Reads the part of the Itanium C++ ABI's mangling that kernels' types use.
//!
//! A mangled name refers back to its own earlier parts by number (`S_`, `S0_`, ...), so the reader
//! must record exactly the parts that the ABI counts, in order: each prefix of a name, and each type
//! that is not built in. Expressions, local types and operators are not read. Every method gives
//! `None` for those, and the reader is of no use afterwards.

use super::spelling::{BUILT_IN, Type};

/// Bounds the stack.
const MAX_DEPTH: usize = 64;

/// Bounds a spelling, which back references could otherwise double with every few bytes of input.
const MAX_LENGTH: usize = 4096;

pub(super) struct Reader<'a> {
    rest: &'a str,
    substitutions: Vec<Type>,
    /// What `T_`, `T0_`, ... stand for: the template arguments of the function being read.
    template_arguments: Vec<Type>,
    depth: usize,
}

/// A qualified name.
#[derive(Default)]
struct Name {
    text: String,
    /// The template arguments that it ends in.
    arguments: Option<Vec<Type>>,
}

impl<'a> Reader<'a> {
    /// Reads `rest`, which follows `count` parts that it can refer to but does not.
    pub fn after_substitutions(rest: &'a str, count: usize) -> Reader<'a> {
        Reader {
            rest,
            substitutions: vec![Type::default(); count],
            template_arguments: Vec::new(),
            depth: 0,
        }
    }

    // encoding = name [return-type] type*
    pub fn encoding(&mut self) -> Option<String> {
        let Name { text, arguments } = self.name()?;
        if self.rest.is_empty() {
            return Some(text);
        }
        // Only a template's symbol has the return type.
        let has_return_type = arguments.is_some();
        self.template_arguments = arguments.unwrap_or_default();
        if has_return_type && self.ty().is_none() {
            return Some(text + "(...)");
        }
        let mut parameters = Vec::new();
        while !self.rest.is_empty() && self.rest != "v" {
            let Some(parameter) = self.ty() else {
                parameters.push(Type::named("..."));
                break;
            };
            parameters.push(parameter);
        }
        Some(format!("{text}({})", list(&parameters)))
    }

    // type = built-in | substitution | compound-type
    pub fn ty(&mut self) -> Option<Type> {
        if let Some((_, name)) = BUILT_IN.iter().find(|(code, _)| self.eat(code)) {
            return Some(Type::named(*name));
        }
        let start = self.rest;
        if let Some(earlier) = self.substitution().filter(|_| !self.rest.starts_with('I')) {
            return Some(earlier);
        }
        self.rest = start;
        let ty = self.nested(Self::compound_type)?;
        self.remember(ty.clone())?;
        Some(ty)
    }

    // compound-type = qualifiers type | (`P` | `R` | `O`) type | `A` [number] `_` type
    //               | `F` type type+ `E` | `M` type type | [`Dp`] `T` [number] `_` | name
    fn compound_type(&mut self) -> Option<Type> {
        let qualifiers = self.qualifiers();
        if !qualifiers.is_empty() {
            return Some(self.ty()?.qualified(&qualifiers));
        }
        let sigils = [("P", "*"), ("R", "&"), ("O", "&&")];
        if let Some((_, sigil)) = sigils.iter().find(|(code, _)| self.eat(code)) {
            Some(self.ty()?.behind(sigil))
        } else if self.eat("A") {
            let suffix = format!("[{}]", self.digits());
            self.eat("_").then_some(())?;
            Some(self.ty()?.followed_by(&suffix))
        } else if self.eat("F") {
            let result = self.ty()?;
            let parameters = match self.eat("vE") {
                true => Vec::new(),
                false => self.until_end(Self::ty)?,
            };
            Some(result.followed_by(&format!("({})", list(&parameters))))
        } else if self.eat("M") {
            let sigil = format!(" {}::*", self.ty()?);
            Some(self.ty()?.behind(&sigil))
        } else if self.rest.starts_with("DpT") {
            self.eat("Dp");
            self.ty()
        } else if self.eat("T") {
            let index = self.index(10)?;
            self.template_arguments.get(index).cloned()
        } else {
            Some(Type::named(self.name()?.text))
        }
    }

    // qualifiers = [`r`] [`V`] [`K`]
    fn qualifiers(&mut self) -> String {
        let all = [("r", " __restrict__"), ("V", " volatile"), ("K", " const")];
        let present = all.map(|(code, word)| if self.eat(code) { word } else { "" });
        present.into_iter().rev().collect()
    }

    // name = `N` qualifiers [scope] (identifier | template-arguments)+ `E`
    //      | ([`St`] identifier | substitution) [template-arguments]
    ///
    /// Records each prefix, but not the whole: that counts only where it is a type.
    fn name(&mut self) -> Option<Name> {
        let is_nested = self.eat("N");
        if is_nested {
            self.qualifiers();
        }
        let mut name = Name::default();
        if self.eat("St") {
            name.text = format!("std::{}", self.identifier()?);
        } else if self.rest.starts_with('S') {
            name.text = self.substitution()?.to_string();
            self.extend(&mut name)?;
        } else {
            name.text = self.identifier()?.to_owned();
        }
        loop {
            let continues = match is_nested {
                true => !self.eat("E"),
                false => name.arguments.is_none() && self.rest.starts_with('I'),
            };
            if !continues {
                return Some(name);
            }
            self.remember(Type::named(&name.text))?;
            self.extend(&mut name)?;
        }
    }

    /// Adds an identifier to `name`, or template-arguments = `I` template-argument* `E`
    fn extend(&mut self, name: &mut Name) -> Option<()> {
        if self.eat("I") {
            let arguments = self.until_end(Self::template_argument)?;
            name.text += &format!("<{}>", list(&arguments));
            name.arguments = Some(arguments);
        } else {
            name.text += &format!("::{}", self.identifier()?);
            name.arguments = None;
        }
        Some(())
    }

    // template-argument = `L` literal `E` | `J` template-argument* `E` | type
    fn template_argument(&mut self) -> Option<Type> {
        if self.eat("L") {
            self.literal().map(Type::named)
        } else if self.eat("J") {
            let pack = self.nested(|reader| reader.until_end(Self::template_argument))?;
            Some(Type::named(list(&pack)))
        } else {
            self.ty()
        }
    }

    // literal = type [`n`] number `E`
    fn literal(&mut self) -> Option<String> {
        // A floating-point value is written as its bits, which would pass for a number.
        if self.rest.starts_with(['f', 'd', 'e']) {
            return None;
        }
        let is_integer = self.rest.starts_with(['i', 'j', 'l', 'm', 'x', 'y']);
        let ty = self.ty()?.to_string();
        let sign = if self.eat("n") { "-" } else { "" };
        let digits = self.digits();
        self.eat("E").then(|| match ty.as_str() {
            "bool" => (digits != "0").to_string(),
            "decltype(nullptr)" => "nullptr".to_owned(),
            _ if is_integer => format!("{sign}{digits}"),
            _ => format!("({ty}){sign}{digits}"),
        })
    }

    // identifier = [`L`] length characters, where `L` marks internal linkage
    fn identifier(&mut self) -> Option<&'a str> {
        self.eat("L");
        let length = self.digits().parse().ok().filter(|&length| length > 0)?;
        let identifier;
        (identifier, self.rest) = self.rest.split_at_checked(length)?;
        Some(match identifier.starts_with("_GLOBAL__N") {
            true => "(anonymous namespace)",
            false => identifier,
        })
    }

    // substitution = `S` [base-36 number] `_`
    fn substitution(&mut self) -> Option<Type> {
        self.eat("S").then_some(())?;
        let index = self.index(36)?;
        self.substitutions.get(index).cloned()
    }

    /// `_` is 0, `0_` is 1, and so on.
    fn index(&mut self, radix: u32) -> Option<usize> {
        let digits = self.take_while(|c| c.is_digit(radix) && !c.is_ascii_lowercase());
        self.eat("_").then_some(())?;
        match digits {
            "" => Some(0),
            _ => usize::from_str_radix(digits, radix).ok()?.checked_add(1),
        }
    }

    fn remember(&mut self, part: Type) -> Option<()> {
        (part.len() <= MAX_LENGTH).then(|| self.substitutions.push(part))
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// item* `E`
    fn until_end(&mut self, item: fn(&mut Self) -> Option<Type>) -> Option<Vec<Type>> {
        let mut items = Vec::new();
        while !self.eat("E") {
            items.push(item(self)?);
        }
        Some(items)
    }

    fn digits(&mut self) -> &'a str {
        self.take_while(|c| c.is_ascii_digit())
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len());
        let taken;
        (taken, self.rest) = self.rest.split_at(end);
        taken
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let after = self.rest.strip_prefix(prefix);
        after.map(|after| self.rest = after).is_some()
    }
}

/// Joins types with commas, leaving out empty packs.
fn list(types: &[Type]) -> String {
    let present = types.iter().filter(|ty| ty.len() > 0);
    present.map(Type::to_string).collect::<Vec<_>>().join(", ")
}
