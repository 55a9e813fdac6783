//! A kernel's function and its handle type.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use crate::names::{ident, upper_camel};
use crate::types::Passing;
use crate::types::generics::Generic;

/// The runtime implements its argument traits for tuples up to this length.
const LONGEST_SHARED_TUPLE: usize = 32;

pub struct Parameter {
    pub name: String,
    pub passing: Passing,
    /// Whether it is a value with pointers in it, which may come in a `Holding`.
    pub has_pointers: bool,
}

pub struct Handle {
    /// The attributes and the visibility of the function.
    pub attributes: TokenStream,
    pub visibility: TokenStream,
    pub function: Ident,
    pub name: Ident,
    pub generics: Vec<Generic>,
    /// Further bounds on the generics, each with its comma.
    pub bounds: TokenStream,
    pub parameters: Vec<Parameter>,
    /// Code in further methods, whose generics the handle must carry too.
    pub also_carries: TokenStream,
    /// A `TypeInfo` for each type that depends on the generics.
    pub dependent_types: Vec<TokenStream>,
    /// Items for the function's body.
    pub inner_items: TokenStream,
    /// The path of the block's `static`.
    pub block: TokenStream,
    pub index: usize,
}

impl Parameter {
    fn marker(&self) -> TokenStream {
        let private = quote!(::cuda_inline::__private);
        let pick =
            |is_const: &bool, constant, mutable| ident(if *is_const { constant } else { mutable });
        match &self.passing {
            Passing::Value(ty) => quote!(#private::Value<#ty>),
            Passing::Tensor => quote!(#private::Tensor),
            Passing::Unseen => quote!(#private::Unseen),
            Passing::Pointer { element, is_const } => {
                let marker = pick(is_const, "Const", "Mut");
                let element = element
                    .clone()
                    .unwrap_or(quote!(::core::ffi::c_void, #private::Anything));
                quote!(#private::#marker<#element>)
            }
            Passing::Slice {
                element,
                is_const,
                is_optional,
            } => {
                let marker = pick(is_const, "Slice", "SliceMut");
                match is_optional {
                    true => quote!(#private::Optional<#private::#marker<#element>>),
                    false => quote!(#private::#marker<#element>),
                }
            }
        }
    }
}

impl Handle {
    /// The generics that the signature uses. Instances that agree on these share a type.
    fn carried(&self) -> Vec<&Generic> {
        let mut used: TokenStream = self.parameters.iter().map(Parameter::marker).collect();
        used.extend(self.also_carries.clone());
        self.generics
            .iter()
            .filter(|generic| generic.occurs_in(used.clone()))
            .collect()
    }

    /// `impl<T: DeviceType>` and `Name<T>`.
    pub fn impl_header(&self) -> (TokenStream, TokenStream) {
        let name = &self.name;
        let carried = self.carried();
        let bounded = carried.iter().map(|it| it.bounded());
        let names = carried.iter().map(|it| &it.name);
        (quote!(impl<#(#bounded),*>), quote!(#name<#(#names),*>))
    }

    /// The generic for each argument that can be of several types, and the type of each argument.
    fn argument_types(&self) -> (Vec<Ident>, Vec<TokenStream>) {
        let mut generics: Vec<Ident> = Vec::new();
        // A generic must not hide a type of the signature, or another generic.
        let types = self.parameters.iter().map(Parameter::marker);
        let in_scope: TokenStream = types
            .chain(self.generics.iter().map(Generic::declaration))
            .collect();
        let taken = in_scope.to_string();
        let mut ty = |(position, parameter): (usize, &Parameter)| {
            if let Passing::Value(ty) = &parameter.passing
                && !parameter.has_pointers
            {
                return ty.clone();
            }
            let mut generic = ident(&format!("{}Arg", upper_camel(&parameter.name)));
            while generics.contains(&generic) || taken.contains(&generic.to_string()) {
                generic = format_ident!("{generic}{position}");
            }
            generics.push(generic.clone());
            quote!(#generic)
        };
        let types = self.parameters.iter().enumerate().map(&mut ty).collect();
        (generics, types)
    }

    /// The head of a method that takes `first` and then the kernel's arguments, and an expression
    /// that lowers them. They are the runtime's `Args`, or its `HostArgs` if `side` is `Host`.
    pub fn method(
        &self,
        name: &str,
        side: &str,
        first: &TokenStream,
    ) -> (TokenStream, TokenStream) {
        let name = ident(name);
        let (generics, types) = self.argument_types();
        let count = self.parameters.len();
        let args = format_ident!("{side}Args");
        let markers = self.parameters.iter().map(Parameter::marker);
        let key = if count > LONGEST_SHARED_TUPLE {
            self.impl_header().1
        } else {
            quote!((#(#markers,)*))
        };
        let tuple = quote!((#(#types,)*));
        let args = quote!(::cuda_inline::__private::#args<#key, #count>);
        // A bound without generics would be tested here, rather than where the method is called.
        let deferred = generics.is_empty().then(|| quote!(for<'a>));
        let head = quote! {
            fn #name<#(#generics),*>(&self, #first mut args: #tuple) -> ::cuda_inline::Result<()>
            where #deferred #tuple: #args
        };
        (head, quote!(<#tuple as #args>::lower(&mut args)))
    }

    /// The impl that a tuple too long for the runtime's needs.
    fn long_tuple_impl(&self, side: &str) -> Option<TokenStream> {
        let count = Some(self.parameters.len()).filter(|&count| count > LONGEST_SHARED_TUPLE)?;
        let (generics, types) = self.argument_types();
        let [args, argument, lowered] =
            ["Args", "Argument", "Lowered"].map(|name| format_ident!("{side}{name}"));
        let private = quote!(::cuda_inline::__private);
        let (_, handle) = self.impl_header();
        let carried = self.carried().into_iter().map(Generic::bounded);
        let markers: Vec<_> = self.parameters.iter().map(Parameter::marker).collect();
        let positions = (0..count).map(Literal::usize_unsuffixed);
        Some(quote! {
            impl<#(#generics,)* #(#carried),*> #private::#args<#handle, #count> for (#(#types,)*)
            where
                #(for<'a> #types: #private::#argument<#markers>,)*
            {
                fn lower(&mut self) -> [#private::#lowered<'_>; #count] {
                    [#(<#types as #private::#argument<#markers>>::lower(&mut self.#positions)),*]
                }
            }
        })
    }

    /// An expression for the runtime's `Kernel`, given `__DECLARED`.
    fn kernel(&self) -> TokenStream {
        if self.generics.is_empty() {
            return quote!(__DECLARED.plain());
        }
        let argument = |Generic { name, value }: &Generic| match value {
            Some(_) => quote!(__arguments.value(#name);),
            None => quote!(__arguments.ty::<#name>();),
        };
        let arguments = self.generics.iter().map(argument);
        let dependent_types = &self.dependent_types;
        quote! {
            __DECLARED.instance(|__arguments| {
                use ::cuda_inline::__private::Foreign as _;
                #(#arguments)*
                #(__arguments.confirm(&#dependent_types);)*
            })
        }
    }

    fn function(&self) -> TokenStream {
        let Handle {
            attributes,
            visibility,
            function,
            name,
            bounds,
            inner_items,
            block,
            index,
            ..
        } = self;
        let kernel = self.kernel();
        let generics = self.generics.iter().map(Generic::bounded);
        let (_, handle) = self.impl_header();
        quote! {
            #attributes
            #[inline]
            #[must_use]
            #visibility fn #function<#(#generics),*>() -> #handle where #bounds {
                #inner_items
                static __DECLARED: ::cuda_inline::__private::Declared = ::cuda_inline::__private::Declared::new(&#block, #index);
                #name { kernel: #kernel, types: ::core::marker::PhantomData }
            }
        }
    }

    /// The parameters' names, as a tuple.
    fn names(&self) -> String {
        let names: Vec<_> = self.parameters.iter().map(|it| it.name.as_str()).collect();
        let comma = if names.len() == 1 { "," } else { "" };
        format!("({}{comma})", names.join(", "))
    }

    fn methods(&self) -> TokenStream {
        let names = self.names();
        let launch_doc = format!(
            "Queues the kernel with the arguments `{names}`, compiling it first if need be.\n\n\
             # Safety\n\nThe C++ must be sound for this grid and these arguments."
        );
        let emulate_doc =
            format!("Runs the kernel on the CPU with the arguments `{names}`, over host slices.");
        let config = quote!(config: impl ::cuda_inline::Config,);
        let (launch, lowered) = self.method("launch", "", &config);
        let (emulate, on_host) = self.method("emulate", "Host", &config);
        let is_unseen = |it: &Parameter| matches!(it.passing, Passing::Unseen);
        let start = match self.parameters.iter().any(is_unseen) {
            true => quote!(launch_sized),
            false => quote!(launch_lowered),
        };
        quote! {
            #[doc = #launch_doc]
            #[inline]
            pub unsafe #launch {
                unsafe { self.kernel.#start(config, #lowered) }
            }
            ::cuda_inline::__private::if_emulator! {
                #[doc = #emulate_doc]
                pub #emulate {
                    self.kernel.emulate_lowered(config, &mut #on_host)
                }
            }
            /// The kernel with a macro set to `value`, which needs a default at build. A mistake
            /// in this is reported when the kernel is used. An `f32` is a C++ `float` and an `f64`
            /// a `double`; any other value is the text that it displays.
            #[inline]
            #[must_use]
            pub fn define(&self, name: &::core::primitive::str, value: impl ::core::fmt::Display) -> Self {
                Self { kernel: self.kernel.variant(name, &value), types: self.types }
            }
        }
    }

    fn structure(&self) -> TokenStream {
        let visibility = &self.visibility;
        let name = &self.name;
        let carried = self.carried();
        let declarations = carried.iter().map(|it| it.declaration());
        let types = carried.iter().filter(|it| it.value.is_none());
        let types = types.map(|it| &it.name);
        let doc = format!("A handle to the kernel `{}`.", self.function);
        quote! {
            #[doc = #doc]
            #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
            #visibility struct #name<#(#declarations),*> {
                kernel: &'static ::cuda_inline::Kernel,
                types: ::core::marker::PhantomData<fn() -> (#(#types,)*)>,
            }
        }
    }

    pub fn items(&self) -> Vec<TokenStream> {
        let (header, handle) = self.impl_header();
        let methods = self.methods();
        let mut items = vec![self.function(), self.structure()];
        items.push(quote!(#header #handle { #methods }));
        items.push(quote! {
            #header ::core::ops::Deref for #handle {
                type Target = ::cuda_inline::Kernel;
                #[inline]
                fn deref(&self) -> &::cuda_inline::Kernel {
                    self.kernel
                }
            }
        });
        items.extend(self.long_tuple_impl(""));
        if let Some(host) = self.long_tuple_impl("Host") {
            items.push(
                quote! { const _: () = { ::cuda_inline::__private::if_emulator! { #host } }; },
            );
        }
        items
    }
}
