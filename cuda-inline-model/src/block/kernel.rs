//! A block's kernels and variables, and the instances of its templates.

use super::Claim;
use crate::integers::{RUST_I64, RUST_U64, as_rust_sees_on, for_people};
use crate::{Abi, shared, wire_structs};

wire_structs! {
    /// A kernel or a kernel template. In its C++ fragments, `$0`, `$1`, … stand for the arguments of
    /// an [`Instance`].
    #[derive(Clone, Debug, Default)]
    pub struct Kernel {
        /// Its name for people, such as `ns::reduce`.
        pub name: String,
        /// Its name for the compiler, such as `::ns::reduce<$0, $1>`.
        pub spelling: String,
        /// Its parameters.
        pub parameters: Vec<Parameter>,
        /// How many arguments an instance has; 0 if it is no template.
        pub template_arity: usize,
        /// For each of those, its name if it is a value.
        pub value_parameters: Vec<Option<String>>,
        /// The instances that are known at build. A plain kernel has one, without arguments.
        pub listed: Vec<Instance>,
        /// An expression for the dynamic shared memory that it needs.
        pub shared_bytes: Option<String>,
        /// What it needs that NVRTC lacks, if the build found that. It is then not listed.
        pub gap: Option<String>,
        /// What it can reach.
        pub reaches: Reach,
        /// What its compile needs.
        pub needs: Needs,
    }

    /// A parameter of a [`Kernel`].
    #[derive(Clone, Debug)]
    pub struct Parameter {
        /// Its name, which may be empty.
        pub name: String,
        /// Its C++ type.
        pub spelling: String,
        /// Whether only the compiler knows that type, and so must be asked for its size.
        pub is_unseen: bool,
    }

    /// What a kernel can reach. With either of the first two it lives in its block's shared module.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Reach {
        /// A mutable `__device__` variable, or a function's mutable `static`.
        pub mutable_state: bool,
        /// The making or calling of a pointer to a function, or a virtual function.
        pub function_address: bool,
        /// A `<<<>>>` launch, or another call that needs cudadevrt.
        pub device_runtime: bool,
    }

    /// A `__constant__` or `__device__` variable.
    #[derive(Clone, Debug, Default)]
    pub struct Variable {
        /// Its qualified name, without a leading `::`.
        pub name: String,
        /// Its C++ type.
        pub spelling: String,
        /// Whether every module of the block has a copy that the runtime keeps in step. The others
        /// live in the shared module alone.
        pub is_replicated: bool,
        /// What its compile needs.
        pub needs: Needs,
    }

    /// What a compile must hold for one declaration.
    #[derive(Clone, Debug, Default)]
    pub struct Needs {
        /// The `#if` condition under which it exists.
        pub guard: Option<String>,
        /// Indexes into [`Slicing::chunks`](super::Slicing::chunks).
        pub chunks: Vec<usize>,
        /// Indexes into [`Block::claims`](super::Block::claims).
        pub claims: Vec<usize>,
    }

    /// The arguments of a kernel template.
    #[derive(Clone, Debug, Default, PartialEq, Eq)]
    pub struct Instance {
        /// Each argument in C++: a type, or a decimal number.
        pub arguments: Vec<String>,
        /// What the Rust side assumes about the types that depend on them.
        pub claims: Vec<Claim>,
    }
}

impl Reach {
    /// Whether a kernel that reaches this loses nothing by being compiled apart from its block's others.
    pub fn allows_variants(self) -> bool {
        !self.mutable_state && !self.function_address
    }
}

impl Kernel {
    /// The name with the instance's arguments, such as `reduce<float, 256>`.
    pub fn display(&self, instance: &Instance) -> String {
        if instance.arguments.is_empty() {
            return self.name.clone();
        }
        let arguments = Vec::from_iter(instance.arguments.iter().map(|it| shared::unqualified(it)));
        let arguments = Vec::from_iter(arguments.iter().map(|it| it.trim_start_matches("::")));
        for_people(&format!("{}<{}>", self.name, arguments.join(", ")))
    }

    /// The parameter list, without parentheses.
    pub fn signature(&self, instance: &Instance) -> String {
        let declare = |Parameter { name, spelling, .. }: &Parameter| {
            let ty = instance
                .substitute(spelling)
                .replace("::__cuda_inline::__size_type", "size_t");
            format!("{} {name}", ty.trim_start_matches("::"))
        };
        let parameters: Vec<_> = self.parameters.iter().map(declare).collect();
        for_people(&parameters.join(", "))
    }

    /// The listed instance that `wanted` stands for, if its compile confirms all that `wanted`
    /// assumes. Rust spells `i64` as `long long`, while C++ has `int64_t` as well; nor can it
    /// tell `long` and `char` from the types of their size and sign.
    pub fn find_listed(&self, wanted: &Instance) -> Option<&Instance> {
        let on_target = |spelling: &str| as_rust_sees_on(Abi::target(), spelling);
        let seen = wanted.respelled(on_target);
        let mut alike = self.listed.iter().filter(|listed| {
            let listed = listed.respelled(on_target);
            listed.arguments == seen.arguments
                && seen.claims.iter().all(|it| listed.claims.contains(it))
        });
        let same = alike.clone().find(|it| it.arguments == wanted.arguments);
        same.or_else(|| alike.next())
    }

    /// A listed instance is as its author wrote it. In any other, the arguments come from Rust.
    pub fn to_compile(&self, instance: &Instance) -> Instance {
        let mut compiled = instance.clone();
        if !self
            .listed
            .iter()
            .any(|it| it.arguments == instance.arguments)
        {
            for argument in &mut compiled.arguments {
                *argument = argument
                    .replace("unsigned long long", RUST_U64)
                    .replace("long long", RUST_I64);
            }
        }
        compiled
    }
}

impl Instance {
    /// `pattern` with each `$n` replaced by the n-th argument.
    pub fn substitute(&self, pattern: &str) -> String {
        let mut pieces = pattern.split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
            let index = piece[..piece.len() - rest.len()].parse::<usize>().ok();
            match index.and_then(|index| self.arguments.get(index)) {
                Some(argument) => {
                    let number = argument.parse().map(crate::literal::integer);
                    text.extend([number.as_ref().unwrap_or(argument), rest]);
                }
                None => text.extend(["$", piece]),
            }
        }
        text
    }

    /// The same instance, with each of its types spelled another way.
    pub fn respelled(&self, respell: impl Fn(&str) -> String) -> Instance {
        Instance {
            arguments: self.arguments.iter().map(|it| respell(it)).collect(),
            claims: Vec::from_iter(self.claims.iter().map(|it| it.respelled(&respell))),
        }
    }
}
