//! The library's enums as values of options.

use clap::ValueEnum;
use clap::builder::PossibleValue;
use strum::VariantArray;

use crate::analysis::find::ZugzwangKind;
use crate::engine::atlas::MoveKind;
use crate::teach::lessons::Theme;

macro_rules! choices {
    ($($kind:ty),*) => {$(
        impl ValueEnum for $kind {
            fn value_variants<'a>() -> &'a [Self] {
                Self::VARIANTS
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                Some(<&'static str>::from(self).into())
            }
        }
    )*};
}

choices!(MoveKind, Theme, ZugzwangKind);
