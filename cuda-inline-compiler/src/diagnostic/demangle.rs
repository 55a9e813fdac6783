//! Enough of the Itanium C++ mangling to name a missing function.
//!
//! A full demangler would cost every user's build several seconds. This one reads qualified names,
//! and parameter lists of built-in and named types. Anything else is shortened, never guessed, and
//! the symbol itself is always shown too.

/// Rewrites each `'_Z1gi'` in a message to `'g(int)' (_Z1gi)`.
pub(super) fn quoted_symbols(message: &str) -> String {
    let mut out = String::new();
    let mut rest = message;
    while let Some((before, symbol, after)) = next_symbol(rest) {
        out += &match demangle(symbol) {
            Some(name) => format!("{before}'{name}' ({symbol})"),
            None => format!("{before}'{symbol}'"),
        };
        rest = after;
    }
    out + rest
}

fn next_symbol(text: &str) -> Option<(&str, &str, &str)> {
    let start = text.find("'_Z")?;
    let (symbol, after) = text[start + 1..].split_once('\'')?;
    Some((&text[..start], symbol, after))
}

fn demangle(symbol: &str) -> Option<String> {
    let mut rest = symbol.strip_prefix("_Z")?;
    let name = name(&mut rest)?;
    if rest.is_empty() || rest.starts_with('I') {
        return Some(if rest.is_empty() {
            name
        } else {
            name + "<...>"
        });
    }
    let mut parameters = Vec::new();
    while !rest.is_empty() && rest != "v" {
        let Some(parameter) = parameter(&mut rest) else {
            parameters.push("...".to_owned());
            break;
        };
        parameters.push(parameter);
    }
    Some(format!("{name}({})", parameters.join(", ")))
}

/// name = identifier | `N` identifier+ `E`, or up to the template arguments at `I`
fn name(rest: &mut &str) -> Option<String> {
    let Some(nested) = rest.strip_prefix('N') else {
        return identifier(rest).map(str::to_owned);
    };
    *rest = nested.trim_start_matches('K');
    let parts: Vec<_> = std::iter::from_fn(|| identifier(rest)).collect();
    if !rest.starts_with('I') {
        *rest = rest.strip_prefix('E')?;
    }
    Some(parts.join("::")).filter(|name| !name.is_empty())
}

/// identifier = length characters
fn identifier<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let (length, text) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    let (identifier, after) = text.split_at_checked(length.parse().ok()?)?;
    *rest = after;
    Some(identifier)
}

/// parameter = (`P` | `R` | `K`)* (built-in | name)
fn parameter(rest: &mut &str) -> Option<String> {
    let (qualifiers, base) = rest.split_at(rest.find(|c| !"PRK".contains(c))?);
    *rest = base;
    let mut text = match built_in(base.chars().next()?) {
        Some(text) => {
            *rest = &base[1..];
            text.to_owned()
        }
        None => name(rest).filter(|_| !rest.starts_with('I'))?,
    };
    for qualifier in qualifiers.chars().rev() {
        text += match qualifier {
            'P' => "*",
            'R' => "&",
            _ => " const",
        };
    }
    Some(text)
}

fn built_in(code: char) -> Option<&'static str> {
    Some(match code {
        'v' => "void",
        'b' => "bool",
        'c' => "char",
        'a' => "signed char",
        'h' => "unsigned char",
        's' => "short",
        't' => "unsigned short",
        'i' => "int",
        'j' => "unsigned int",
        'l' => "long",
        'm' => "unsigned long",
        'x' => "long long",
        'y' => "unsigned long long",
        'f' => "float",
        'd' => "double",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_are_read_or_shortened() {
        for (symbol, name) in [
            ("_Z1gv", Some("g()")),
            (
                "_ZN2ns3dotEPKfR6float4j",
                Some("ns::dot(float const*, float4&, unsigned int)"),
            ),
            ("_Z3addPfS_", Some("add(float*, ...)")),
            ("_Z3maxIiET_S0_", Some("max<...>")),
            ("_ZN2ns5tableE", Some("ns::table")),
            ("_Z99short", None),
            ("_ZN1AC1Ev", None),
        ] {
            assert_eq!(demangle(symbol).as_deref(), name);
        }
        assert_eq!(
            quoted_symbols("no '_Z1gi' in 'a'"),
            "no 'g(int)' (_Z1gi) in 'a'"
        );
    }
}
