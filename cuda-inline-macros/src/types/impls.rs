//! The traits by which a generated or a shared type crosses to the device.

use proc_macro2::TokenStream;
use quote::quote;

#[derive(Default)]
pub struct Impls {
    /// What follows `impl`.
    pub generics: TokenStream,
    pub ty: TokenStream,
    /// The `where` clause under which zeros are a value of it.
    pub if_zeroable: TokenStream,
    /// Expressions for its `Outline` and its `TypeInfo`.
    pub outline: TokenStream,
    pub description: TokenStream,
    /// Whether it is or holds a Rust enum, so that no buffer may hold it.
    pub is_value_only: bool,
}

impl Impls {
    pub fn tokens(&self) -> TokenStream {
        let Impls {
            generics,
            ty,
            if_zeroable,
            outline,
            description,
            ..
        } = self;
        let private = quote!(::cuda_inline::__private);
        let driver = quote!(::cuda_inline::cudarc::driver);
        if self.is_value_only {
            return quote! {
                unsafe impl #generics #private::ByValue for #ty {
                    const VALUE_OUTLINE: &'static #private::Outline = #outline;
                    fn describe_value() -> #private::TypeInfo { #description }
                }
            };
        }
        quote! {
            unsafe impl #generics #driver::DeviceRepr for #ty {}
            unsafe impl #generics #driver::ValidAsZeroBits for #ty #if_zeroable {}
            unsafe impl #generics ::cuda_inline::DeviceType for #ty #if_zeroable {
                const OUTLINE: &'static #private::Outline = #outline;
                fn describe() -> #private::TypeInfo { #description }
            }
        }
    }
}
