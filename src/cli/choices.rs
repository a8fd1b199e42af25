//! The library's enums as values of options.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantArray;

/// Parses the name of one of an enum's variants.
pub(super) fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray + Copy + Into<&'static str> + Send + Sync,
{
    let name = |variant: &T| -> &'static str { (*variant).into() };
    PossibleValuesParser::new(T::VARIANTS.iter().map(name)).map(move |typed| {
        let found = T::VARIANTS
            .iter()
            .find(|variant| name(variant).eq_ignore_ascii_case(&typed));
        *found.expect("clap lets only these names through")
    })
}
