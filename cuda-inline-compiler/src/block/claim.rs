//! A [`Claim`] as assertions for the C++ compiler.

use cuda_inline_model::block::{Claim, EnumeratorClaim, FieldClaim};

/// The assertions, in a namespace of their own that is told apart by `number`.
pub(super) fn assertions(claim: &Claim, number: usize) -> String {
    let name = claim.spelling.trim_start_matches("::");
    let mut text = format!("namespace __cuda_inline {{ namespace __claim{number} {{\n");
    text += &format!("using __type = {};\n", claim.spelling);
    text += &layout(claim, name);
    text.extend(claim.fields.iter().map(|it| field(it, name)));
    text.extend(claim.enumerators.iter().map(|it| enumerator(it, name)));
    text.extend(field_count(&claim.fields));
    text + "} }\n"
}

fn expect(condition: String, meaning: String) -> String {
    format!("static_assert({condition}, \"Rust expects that {meaning}\");\n")
}

fn layout(&Claim { size, align, .. }: &Claim, name: &str) -> String {
    let mut text = expect(
        format!("sizeof(__type) == {size}"),
        format!("{name} takes {size} bytes"),
    );
    if let Some(align) = align {
        text += &expect(
            format!("alignof(__type) == {align}"),
            format!("{name} is aligned to {align}"),
        );
    }
    // A launch copies bytes, as nvcc's does, whatever copy operations the type has.
    text + &expect(
        "!__is_polymorphic(__type)".into(),
        format!("{name} can be copied bit by bit"),
    )
}

fn field(field: &FieldClaim, owner: &str) -> String {
    let FieldClaim { name, spelling, .. } = field;
    // NVRTC has no `offsetof` that works in a constant expression.
    let offset = format!("(__size_type)__INTADDR__(&((__type*)0)->{name})");
    expect(
        format!("__alike<decltype(__type::{name}), {spelling}>::__holds"),
        format!("{owner}::{name} is of type {spelling}"),
    ) + &expect(
        format!("{offset} == {}", field.offset),
        format!("{owner}::{name} is at offset {}", field.offset),
    )
}

fn enumerator(EnumeratorClaim { name, value }: &EnumeratorClaim, owner: &str) -> String {
    let suffix = if *value < 0 { "ll" } else { "ull" };
    expect(
        format!("__type::{name} == static_cast<__type>({value}{suffix})"),
        format!("{owner}::{name} is {value}"),
    )
}

/// A field that we missed could hide in padding, and a structured binding counts them. It cannot
/// take apart a struct with fields in a base, whose first field is then the base's.
fn field_count(fields: &[FieldClaim]) -> Option<String> {
    let first = &fields.first()?.name;
    let bindings: Vec<_> = (0..fields.len()).map(|it| format!("__{it}")).collect();
    let bindings = bindings.join(", ");
    Some(format!(
        "#if __cplusplus >= 201703L\n\
         template <class __T> __device__ auto __count_fields(__T* __value) {{\n\
         if constexpr (__same<decltype(&__T::{first}), decltype(__T::{first}) __T::*>::__holds) {{\n\
         [[__maybe_unused__]] auto& [{bindings}] = *__value; }} }}\n\
         using __counted = decltype(__count_fields((__type*)0));\n\
         #endif\n"
    ))
}
