//! The kinds of exercise.

/// In the order in which a lesson has them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Theme {
    Fortress,
    Hold,
    Reach,
    Twin,
    Break,
    Fiftieth,
    Win,
    Zugzwang,
    Claim,
    Same,
}

impl Theme {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn is_defensive(self) -> bool {
        matches!(self, Theme::Fortress | Theme::Hold | Theme::Reach | Theme::Fiftieth)
    }
}
