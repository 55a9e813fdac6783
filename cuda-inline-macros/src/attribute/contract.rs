//! The safe call: methods that check the author's conditions, then launch.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::Expr;

use super::expression::{quoted, rewrite};
use super::parse::{Contract, Function};
use crate::expand::Handle;
use crate::types::Passing;

impl Contract {
    pub fn tokens(&self) -> TokenStream {
        self.conditions
            .iter()
            .chain([&self.grid])
            .map(Expr::to_token_stream)
            .collect()
    }

    /// The `impl` that holds the safe methods.
    pub fn methods(&self, function: &Function, handle: &Handle) -> TokenStream {
        let (header, ty) = handle.impl_header();
        let grid = self.grid_method(function, handle);
        let conditions = self.conditions.iter().map(quoted);
        let conditions: String = conditions.map(|it| format!("\n- `{it}`")).collect();
        let doc = format!(
            "Launches with the grid `{}`, after checking the kernel's conditions.\n{conditions}",
            quoted(&self.grid)
        );
        let stream = quote!(stream: &::std::sync::Arc<::cuda_inline::cudarc::driver::CudaStream>,);
        let (call, lowered) = handle.method("call", "", &quote!());
        let (call_on, _) = handle.method("call_on", "", &stream);
        let (emulate_call, on_host) = handle.method("emulate_call", "Host", &quote!());
        let on_device = prepare(handle, &lowered);
        let on_host = prepare(handle, &on_host);
        quote! {
            #header #ty {
                #grid
                #[doc = #doc]
                pub #call { #on_device unsafe { self.kernel.call_lowered(grid, lowered) } }
                /// As `call`, on this stream.
                pub #call_on { #on_device unsafe { self.kernel.call_lowered(grid.on(stream), lowered) } }
                ::cuda_inline::__private::if_emulator! {
                    /// As `call`, on the CPU and over host slices.
                    pub #emulate_call { #on_host self.kernel.emulate_lowered(grid, &mut lowered) }
                }
            }
        }
    }

    /// A method with the kernel's own parameter names, in which the author's expressions stand.
    fn grid_method(&self, function: &Function, handle: &Handle) -> TokenStream {
        let names: Vec<_> = function.parameters.iter().map(|(name, _)| name).collect();
        let types = handle
            .parameters
            .iter()
            .map(|parameter| match &parameter.passing {
                Passing::Value(ty) => ty.clone(),
                Passing::Slice {
                    is_optional: true, ..
                } => quote!(::cuda_inline::__private::OptionalExtent),
                _ => quote!(::cuda_inline::__private::Extent),
            });
        let known: Vec<_> = names
            .iter()
            .copied()
            .chain(handle.generics.iter().map(|generic| &generic.name))
            .collect();
        let arguments = |expression: &Expr| {
            let mut checked = expression.clone();
            let mut inputs = Vec::new();
            rewrite(&mut checked, &known, &mut inputs);
            let text = quoted(expression);
            let texts = inputs.iter().map(quoted);
            quote!(#text, (|| ::core::option::Option::Some(#checked))(), &[#((#texts, &{ #inputs })),*])
        };
        let requirements = self.conditions.iter().map(arguments);
        let grid = arguments(&self.grid);
        let conditions = Ident::new("conditions", Span::mixed_site());
        quote! {
            #[allow(unused_variables)]
            fn checked_grid(&self, #(#names: #types),*) -> ::cuda_inline::Result<::cuda_inline::Grid> {
                let #conditions = ::cuda_inline::__private::Conditions::of(self.kernel)?;
                #(#conditions.require(#requirements)?;)*
                #conditions.evaluate(#grid)
            }
        }
    }
}

/// Statements that lower the arguments, check the conditions and work out the grid.
fn prepare(handle: &Handle, lower: &TokenStream) -> TokenStream {
    // The values are copied out first, because lowering borrows the whole tuple.
    let mut copies = TokenStream::new();
    let mut given = Vec::new();
    for (at, parameter) in handle.parameters.iter().enumerate() {
        let value = Ident::new(&format!("value{at}"), Span::mixed_site());
        let field = syn::Index::from(at);
        if let Passing::Value(_) = parameter.passing {
            copies.extend(quote!(let #value = args.#field;));
            given.push(quote!(#value));
        } else if let Passing::Slice {
            is_optional: true, ..
        } = parameter.passing
        {
            given.push(quote!(lowered[#at].optional_extent()));
        } else {
            given.push(quote!(lowered[#at].extent()));
        }
    }
    quote!(#copies #[allow(unused_mut)] let mut lowered = #lower; let grid = self.checked_grid(#(#given),*)?;)
}
