//! Standard, rapid and blitz, on which the penalty for a wrong claim depends.

/// The kinds of game that the Laws tell apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TimeControl {
    Standard,
    Rapid,
    Blitz,
}

impl TimeControl {
    /// Reads a PGN `TimeControl` tag such as `40/7200:3600` or `180+2`, or a broadcast's `90+30`.
    pub fn of_tag(tag: &str) -> Option<TimeControl> {
        let period = |period: &str| {
            let time = period.rsplit('/').next()?;
            let (base, increment) = time.split_once('+').unwrap_or((time, "0"));
            Some((base.trim().parse::<f64>().ok()?, increment.trim().parse::<f64>().ok()?))
        };
        let periods = tag.split(':').map(period).collect::<Option<Vec<_>>>()?;
        let (first, increment) = periods[0];
        // The standard counts seconds. But nobody plays 90 seconds with 30 a move, or with a second period.
        let in_minutes = first <= 150.0 && (increment >= 10.0 || periods.len() > 1);
        let base: f64 = periods.iter().map(|(base, _)| base).sum();
        // The Laws add sixty times the increment (A.1, B.1).
        let seconds = base * if in_minutes { 60.0 } else { 1.0 } + 60.0 * increment;
        Some(match seconds {
            ..=600.0 => TimeControl::Blitz,
            ..3600.0 => TimeControl::Rapid,
            _ => TimeControl::Standard,
        })
    }

    /// What the opponent gets for a wrong claim.
    pub fn penalty(control: Option<TimeControl>) -> &'static str {
        match control {
            Some(TimeControl::Standard) => "two minutes (Article 9.5.3)",
            Some(TimeControl::Rapid) => "one minute (Articles 9.5.3 and A.3)",
            Some(TimeControl::Blitz) => "one minute (Articles 9.5.3 and B.3)",
            None => "two minutes (Article 9.5.3), or one in rapid and blitz (A.3, B.3)",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::TimeControl;
    use super::TimeControl::*;

    #[test]
    fn broadcasts_count_minutes_and_servers_seconds() {
        let tags = [
            "90+30",
            "40/120:60",
            "5400+30",
            "15+10",
            "900+10",
            "180+2",
            "90+0",
            "120+1",
            "10+0.05",
        ];
        let kinds = [Standard, Standard, Standard, Rapid, Rapid, Blitz, Blitz, Blitz, Blitz];
        assert_eq!(tags.map(TimeControl::of_tag), kinds.map(Some));
    }
}
