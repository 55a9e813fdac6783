//! What rustc is asked to confirm about the types that cross over.

use cuda_inline_syntax::{Layout, Type, Unit};
use proc_macro2::{Literal, Span, TokenStream};
use quote::{quote, quote_spanned};

use super::outline::outline;

/// The offsets need no assertion: padding is explicit, so equal sizes leave them no room to move.
pub fn assert_generated(layout: &Layout, rust: &TokenStream) -> TokenStream {
    let [size, align] = [layout.size, layout.align].map(Literal::u64_unsuffixed);
    quote! {
        const _: () = ::core::assert!(
            ::core::mem::size_of::<#rust>() == #size && ::core::mem::align_of::<#rust>() == #align,
            "a generated struct has another layout on this target than in C++",
        );
    }
}

/// Asserts that the user's type `rust` can stand for `ty`. Its fields are compared too if another
/// block generated it.
pub fn assert_mapped(
    unit: &Unit,
    ty: &Type,
    layout: &Layout,
    rust: &TokenStream,
    span: Span,
) -> TokenStream {
    let bound =
        quote_spanned!(span=> ::core::marker::Copy + ::cuda_inline::cudarc::driver::DeviceRepr);
    assert_same(unit, ty, layout, (rust, bound), span)
}

/// Asserts that `rust` is a shared or a generated type, and is made as `ty` is.
pub fn assert_shared(
    unit: &Unit,
    ty: &Type,
    layout: &Layout,
    rust: &TokenStream,
    span: Span,
) -> TokenStream {
    let bound = quote_spanned!(span=> ::cuda_inline::__private::ByValue);
    assert_same(unit, ty, layout, (rust, bound), span)
}

fn assert_same(
    unit: &Unit,
    ty: &Type,
    layout: &Layout,
    (rust, bound): (&TokenStream, TokenStream),
    span: Span,
) -> TokenStream {
    let name = unit.spell(ty);
    let name = name.trim_start_matches("::");
    let size = layout.size as usize;
    let align = layout.align as usize;
    let wrong_size = format!("the Rust type for `{name}` must take {size} bytes, as in C++");
    let wrong_align =
        format!("the Rust type for `{name}` must be aligned to {align} bytes, as in C++");
    let fields = assert_same_parts(unit, ty, name, rust, span);
    // At the user's span this would draw their lints when it goes unused.
    let import = quote!(
        use ::cuda_inline::__private::Foreign as _;
    );
    quote_spanned! {span=>
        const _: () = {
            #import
            const fn is_plain_data<T: #bound>() {}
            is_plain_data::<#rust>();
            ::core::assert!(::core::mem::size_of::<#rust>() == #size, #wrong_size);
            ::core::assert!(::core::mem::align_of::<#rust>() == #align, #wrong_align);
            #fields
        };
    }
}

/// Asserts that `rust` is made as `ty` is, if a block generated it.
fn assert_same_parts(
    unit: &Unit,
    ty: &Type,
    name: &str,
    rust: &TokenStream,
    span: Span,
) -> TokenStream {
    let differences = [
        (quote!(Fields), "a struct with other fields"),
        (quote!(Enumerators), "C++ with other enumerators"),
        (
            quote!(ArrayShape),
            "a struct with an array of another shape",
        ),
        (quote!(Pointee), "a struct with a pointer to another type"),
    ];
    let assertions = differences.map(|(variant, what)| {
        let message = format!("the Rust type for `{name}` was generated from {what}");
        quote_spanned! {span=>
            ::core::assert!(
                !::core::matches!(__DIFFERENCE, ::core::option::Option::Some(::cuda_inline::__private::Difference::#variant)),
                #message,
            );
        }
    });
    let outline = outline(unit, ty, &[]);
    quote! {
        const __DIFFERENCE: ::core::option::Option<::cuda_inline::__private::Difference> =
            ::cuda_inline::__private::Probe::<#rust>::OUTLINE.mapped_to(#outline);
        #(#assertions)*
    }
}
