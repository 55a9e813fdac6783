//! Interned spellings.
//!
//! A proc macro runs unoptimised, where a derived `==` is a call and SipHash costs a microsecond.
//! So a symbol is a bare integer, and the table is a small one of our own.

/// A spelling, by its index in [`Symbols`].
pub type Symbol = u32;

macro_rules! symbols {
    ($($name:ident $text:literal)*) => {
        /// The symbols that the grammar knows, in runs that the functions below test for.
        #[allow(dead_code)]
        pub mod sym {
            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            enum Index { $($name),* }
            $(pub const $name: super::Symbol = Index::$name as super::Symbol;)*
        }
        const PREDEFINED: &[&str] = &[$($text),*];
    };
}

symbols! {
    END "" OPEN_PAREN "(" OPEN_BRACKET "[" OPEN_BRACE "{" CLOSE_PAREN ")" CLOSE_BRACKET "]"
    CLOSE_BRACE "}" COMMA "," SEMICOLON ";" COLON ":" SCOPE "::" DOT "." ARROW "->" ELLIPSIS "..."
    QUESTION "?" HASH "#" PASTE "##" LESS "<" GREATER ">" LESS_EQUAL "<=" GREATER_EQUAL ">="
    EQUAL "==" NOT_EQUAL "!=" SHIFT_LEFT "<<" SHIFT_RIGHT ">>" LAUNCH "<<<" PLUS "+" MINUS "-"
    STAR "*" SLASH "/" PERCENT "%" AMPERSAND "&" PIPE "|" CARET "^" TILDE "~" NOT "!" AND "&&"
    OR "||" INCREMENT "++" DECREMENT "--" ASSIGN "=" ZERO "0" ONE "1"

    VOID "void" BOOL "bool" CHAR "char" SHORT "short" INT "int" LONG "long" SIGNED "signed"
    UNSIGNED "unsigned" FLOAT "float" DOUBLE "double" INT128 "__int128" WCHAR "wchar_t"
    CHAR8 "char8_t" CHAR16 "char16_t" CHAR32 "char32_t" AUTO "auto"

    CONST "const" VOLATILE "volatile" RESTRICT "__restrict__" RESTRICT_SHORT "__restrict"
    CONSTEXPR "constexpr" CONSTEVAL "consteval" CONSTINIT "constinit" STATIC "static"
    EXTERN "extern" INLINE "inline" TYPEDEF "typedef" FRIEND "friend" VIRTUAL "virtual"
    EXPLICIT "explicit" MUTABLE "mutable" REGISTER "register" THREAD_LOCAL "thread_local"
    GLOBAL "__global__" DEVICE "__device__" HOST "__host__" CONSTANT "__constant__"
    SHARED "__shared__" MANAGED "__managed__" GRID_CONSTANT "__grid_constant__"
    FORCE_INLINE "__forceinline__" NO_INLINE "__noinline__" INLINE_HINT "__inline_hint__"
    GNU_INLINE "__inline__" GNU_INLINE_SHORT "__inline" EXTENSION "__extension__"
    TILE_GLOBAL "__tile_global__" TILE "__tile__" TYPENAME "typename"

    ATTRIBUTE "__attribute__" DECLSPEC "__declspec" ALIGNAS "alignas" ALIGN "__align__"
    BUILTIN_ALIGN "__builtin_align__" LAUNCH_BOUNDS "__launch_bounds__"
    CLUSTER_DIMS "__cluster_dims__" MAX_REGISTERS "__maxnreg__" BLOCK_SIZE "__block_size__"
    PRAGMA_OPERATOR "_Pragma"

    STRUCT "struct" CLASS "class" UNION "union" ENUM "enum" NAMESPACE "namespace" USING "using"
    TEMPLATE "template" OPERATOR "operator" PUBLIC "public" PROTECTED "protected"
    PRIVATE "private" DECLTYPE "decltype" SIZEOF "sizeof" ALIGNOF "alignof"
    GNU_ALIGNOF "__alignof__" STATIC_CAST "static_cast" CONST_CAST "const_cast"
    REINTERPRET_CAST "reinterpret_cast" STATIC_ASSERT "static_assert" NOEXCEPT "noexcept"
    THROW "throw" TRY "try" CATCH "catch" ASM "asm" GNU_ASM "__asm__"
    GNU_ASM_SHORT "__asm" GNU_VOLATILE "__volatile__" TRUE "true" FALSE "false"
    NULLPTR "nullptr" THIS "this" NEW "new" DELETE "delete" DEFAULT "default" RETURN "return"
    IF "if" ELSE "else" FOR "for" WHILE "while" DO "do" SWITCH "switch" CASE "case" BREAK "break"
    CONTINUE "continue" GOTO "goto" AND_WORD "and" OR_WORD "or" NOT_WORD "not"

    FINAL "final" OVERRIDE "override" REQUIRES "requires" CONCEPT "concept" STD "std"
    VALUE "value" TYPE "type" ALIGNED "aligned" GNU_ALIGNED "__aligned__" PACKED "packed"
    GNU_PACKED "__packed__" DEFINE "define" UNDEF "undef" INCLUDE "include" IFDEF "ifdef"
    IFNDEF "ifndef" ELIF "elif" ELIFDEF "elifdef" ELIFNDEF "elifndef" ENDIF "endif" ERROR "error"
    PRAGMA "pragma" DEFINED "defined" HAS_INCLUDE "__has_include" VA_ARGS "__VA_ARGS__"
    VA_OPT "__VA_OPT__" LINE "__LINE__" COUNTER "__COUNTER__"

    THRUST "thrust" COMPLEX "complex" ABS "abs" ARG "arg" NORM "norm" CONJ "conj" POLAR "polar"
    PROJ "proj" EXP "exp" LOG "log" LOG10 "log10" POW "pow" SQRT "sqrt" COS "cos" SIN "sin"
    TAN "tan" COSH "cosh" SINH "sinh" TANH "tanh" ACOS "acos" ASIN "asin" ATAN "atan"
    ACOSH "acosh" ASINH "asinh" ATANH "atanh"
}

/// Whether it is a keyword that is, or is part of, a fundamental type.
pub fn is_type_keyword(symbol: Symbol) -> bool {
    matches!(symbol, sym::VOID..=sym::AUTO)
}

/// Whether it is a qualifier, a storage class or another one-word specifier.
pub fn is_specifier(symbol: Symbol) -> bool {
    matches!(symbol, sym::CONST..=sym::TYPENAME)
}

/// Whether it starts an attribute with arguments in parentheses.
pub fn is_attribute(symbol: Symbol) -> bool {
    matches!(symbol, sym::ATTRIBUTE..=sym::PRAGMA_OPERATOR)
}

/// Whether `qualifier::name` is from `<thrust/complex.h>`, the one part of Thrust that device code has.
pub fn is_thrust_complex(qualifier: Symbol, name: Symbol) -> bool {
    qualifier == sym::THRUST && matches!(name, sym::COMPLEX..=sym::ATANH)
}

/// The words from here on are not reserved.
pub const FIRST_NAME: Symbol = sym::FINAL;

/// Every spelling seen so far.
#[derive(Debug)]
pub struct Symbols {
    spellings: Vec<Box<str>>,
    /// An open-addressed table of symbols, a power of two long; 0 marks a free slot.
    slots: Box<[Symbol]>,
}

impl Default for Symbols {
    fn default() -> Self {
        let mut symbols = Symbols {
            spellings: vec!["".into()],
            slots: vec![0; 4096].into(),
        };
        for text in &PREDEFINED[1..] {
            symbols.intern(text);
        }
        symbols
    }
}

impl Symbols {
    pub fn intern(&mut self, text: &str) -> Symbol {
        let slot = self.slot(text);
        if self.slots[slot] != 0 || text.is_empty() {
            return self.slots[slot];
        }
        let symbol = self.spellings.len() as Symbol;
        self.spellings.push(text.into());
        self.slots[slot] = symbol;
        if self.spellings.len() * 2 > self.slots.len() {
            self.slots = vec![0; self.slots.len() * 4].into();
            for known in 1..=symbol {
                self.slots[self.slot(self.text(known))] = known;
            }
        }
        symbol
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        Some(self.slots[self.slot(text)]).filter(|&symbol| symbol != 0)
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        &self.spellings[symbol as usize]
    }

    pub fn count(&self) -> usize {
        self.spellings.len()
    }

    /// The slot that holds `text`, or the free one where it belongs.
    fn slot(&self, text: &str) -> usize {
        let bytes = text.as_bytes();
        let mut hash = 0x811c_9dc5_u64;
        let mut at = 0;
        while at < bytes.len() {
            hash = ((hash ^ bytes[at] as u64) * 0x0100_0193) & 0xffff_ffff;
            at += 1;
        }
        let mask = self.slots.len() - 1;
        let mut slot = (hash ^ (hash >> 15)) as usize & mask;
        while self.slots[slot] != 0 && self.text(self.slots[slot]) != text {
            slot = (slot + 1) & mask;
        }
        slot
    }
}

/// A value for every symbol, the default until one is set.
#[derive(Debug, Default)]
pub struct BySymbol<T>(Vec<T>);

impl<T: Default> BySymbol<T> {
    pub fn get(&self, symbol: Symbol) -> Option<&T> {
        self.0.get(symbol as usize)
    }

    pub fn entry(&mut self, symbol: Symbol) -> &mut T {
        if self.0.len() <= symbol as usize {
            self.0.resize_with(symbol as usize + 1, T::default);
        }
        &mut self.0[symbol as usize]
    }

    /// The values set so far, for a hot loop to index.
    pub fn as_slice(&self) -> &[T] {
        &self.0
    }
}

impl BySymbol<bool> {
    pub fn has(&self, symbol: Symbol) -> bool {
        matches!(self.get(symbol), Some(true))
    }
}

impl<T> BySymbol<Vec<T>> {
    pub fn all(&self, symbol: Symbol) -> &[T] {
        self.get(symbol).map_or(&[], Vec::as_slice)
    }
}
