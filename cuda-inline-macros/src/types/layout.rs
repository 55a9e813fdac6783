//! What rustc is asked to confirm about the types that cross over.

use cuda_inline_compiler::sha256;
use cuda_inline_syntax::{Layout, Type, Unit};
use proc_macro2::{Literal, Span, TokenStream};
use quote::{quote, quote_spanned};

/// The offsets need no assertion: padding is explicit, so equal sizes leave them no room to move.
pub fn assert_generated(layout: &Layout, rust: &TokenStream) -> TokenStream {
    let (size, align) = (
        Literal::u64_unsuffixed(layout.size),
        Literal::u64_unsuffixed(layout.align),
    );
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
    let name = unit.spell(ty);
    let name = name.trim_start_matches("::");
    let (size, align) = (layout.size as usize, layout.align as usize);
    let wrong_size = format!("the Rust type for `{name}` must take {size} bytes, as in C++");
    let wrong_align =
        format!("the Rust type for `{name}` must be aligned to {align} bytes, as in C++");
    let wrong_fields =
        format!("the Rust type for `{name}` was generated from a struct with other fields");
    let fields = fingerprint(unit, layout).map(|fingerprint| {
        quote_spanned! {span=>
            if let ::core::option::Option::Some(other) = ::cuda_inline::__private::Probe::<#rust>::FINGERPRINT {
                ::core::assert!(other == #fingerprint, #wrong_fields);
            }
        }
    });
    // At the user's span this would draw their lints when it goes unused.
    let import = quote!(
        use ::cuda_inline::__private::Foreign as _;
    );
    quote_spanned! {span=>
        const _: () = {
            #import
            const fn is_plain_data<T: ::core::marker::Copy + ::cuda_inline::cudarc::driver::DeviceRepr>() {}
            is_plain_data::<#rust>();
            ::core::assert!(::core::mem::size_of::<#rust>() == #size, #wrong_size);
            ::core::assert!(::core::mem::align_of::<#rust>() == #align, #wrong_align);
            #fields
        };
    }
}

/// A hash of the names, offsets and scalar types of a struct's fields.
pub fn fingerprint(unit: &Unit, layout: &Layout) -> Option<u64> {
    let field = |(field, offset): &(cuda_inline_syntax::Field, u64)| {
        let ty = match &field.ty {
            Type::Scalar(_) | Type::Library(_) => unit.spell(&field.ty),
            other => unit
                .layout(other)
                .map(|it| format!("{} {:?}", it.size, fingerprint(unit, &it)))
                .unwrap_or_default(),
        };
        format!("{} {offset} {ty};", field.name)
    };
    let fields: String = layout.fields.as_ref()?.iter().map(field).collect();
    sha256(&[fields.as_bytes()])
        .first_chunk()
        .copied()
        .map(u64::from_le_bytes)
}
