//! What a survey found, and how, in words.

use halfmove::analysis::survey::{Survey, by_endgame, interval};
use halfmove::chess::rules::{Limit, Verdict, side_name};

use crate::report::text::{capitalized, percent, share, sources};
use crate::report::{counted, grouped};

/// The endgame, marked if it is a sample.
pub(crate) fn label(survey: &Survey) -> String {
    let mark = if survey.is_sample { " ~" } else { "" };
    format!("{}{mark}", survey.material)
}

/// A share, with its interval if it is an estimate.
pub(super) fn estimate(survey: &Survey, part: u64, whole: u64) -> String {
    let share = percent(share(part, whole));
    match interval(part, whole) {
        Some((low, high)) if survey.is_sample => format!("{share} ({} to {})", percent(low), percent(high)),
        _ => share,
    }
}

/// The lead: what the rule draws of the decided positions.
pub(crate) fn finding(survey: &Survey) -> String {
    let material = survey.material;
    let all = survey.sum(|tally| tally.counts.total());
    let decided = survey.decided();
    let drawn = survey.drawn_at(0);
    let turn = match survey.filter.turn {
        Some(turn) => format!("with {} to move", side_name(turn)),
        None => "with either side to move".into(),
    };

    if all == 0 {
        return format!("The filter keeps no position of {material}.");
    }
    if decided == 0 {
        let place = if survey.is_sample { " in the sample" } else { "" };
        return format!("In {material} {turn}, neither side has a win{place} for a rule to take away.");
    }
    if survey.limit() == Limit::None && drawn == 0 {
        let how_many = if survey.is_sample {
            format!("an estimated {} of the positions", estimate(survey, decided, all))
        } else {
            format!("{} of {}", grouped(decided), counted(all, "position"))
        };
        return format!("In {material} with no move limit, {how_many} are decided, {turn}.");
    }

    let rule_draws = match survey.limit() {
        Limit::None => "the limits of later phases draw".into(),
        limit => format!("{} draws", limit.rule_name()),
    };
    let estimate = estimate(survey, drawn, decided);
    if survey.is_sample {
        return format!("In {material} {rule_draws} an estimated {estimate} of the decided positions, {turn}.");
    }
    let how_many = match drawn {
        0 => format!("none of the {} decided positions", grouped(decided)),
        _ => format!(
            "{estimate} of the decided positions: {} of {}",
            grouped(drawn),
            grouped(decided)
        ),
    };
    format!("In {material} {rule_draws} {how_many}, {turn}.{}", at_half_time(survey))
}

/// A further sentence, for the clock at which half the limit is used.
fn at_half_time(survey: &Survey) -> String {
    let Some(clock) = survey.limit().in_moves() else {
        return String::new();
    };
    match survey.drawn_at(clock) {
        0 => format!(" At clock {clock} it still draws none."),
        drawn => format!(
            " At clock {clock} it draws {}.",
            percent(share(drawn, survey.decided()))
        ),
    }
}

/// The same for the stronger side's wins alone, as the literature often has it. `rule` is what to call the rule.
pub(crate) fn of_the_winner(survey: &Survey, rule: &str) -> Option<String> {
    let (tally, counts) = survey.counts_for(survey.winner());
    let wins = counts.theoretical_wins();
    let cursed = counts[Verdict::CursedWin];
    if cursed == 0 || survey.is_sample {
        return None;
    }
    Some(format!(
        "With {} to move {rule} takes away {} of {}'s {} theoretical wins, which is {} of those.",
        side_name(tally.turn),
        grouped(cursed),
        side_name(survey.winner()),
        grouped(wins),
        percent(share(cursed, wins))
    ))
}

/// The lead for any number of endgames, each under its lowest limit.
pub(crate) fn overall(surveys: &[Survey]) -> String {
    let lowest: Vec<_> = by_endgame(surveys).map(|limits| &limits[0]).collect();
    // Of equals, this is the first.
    let worst = lowest.iter().min_by(|a, b| b.bite().total_cmp(&a.bite()));
    let worst = worst.expect("there is a survey");
    let endgames = lowest.len();
    if endgames == 1 {
        return finding(worst);
    }

    let rule = if worst.limits.has_exceptions() {
        "The rule, with its exceptions,".into()
    } else {
        capitalized(worst.limit().rule_name())
    };
    let how_many = match lowest.iter().filter(|survey| survey.bite() > 0.0).count() {
        0 if worst.limits == Limit::None.into() => {
            let decided = grouped(lowest.iter().map(|survey| survey.decided()).sum());
            return format!("With no move limit, {decided} positions of these {endgames} endgames are decided.");
        }
        0 => return format!("{rule} takes no win away in any of these {endgames} endgames, from clock 0."),
        bitten if bitten == endgames => "each".into(),
        bitten => bitten.to_string(),
    };
    let about = if worst.is_sample { "an estimated " } else { "" };
    format!(
        "{rule} takes wins away in {how_many} of these {endgames} endgames; \
         most in {}, where it draws {about}{} of the decided positions.",
        worst.material,
        percent(worst.bite())
    )
}

/// The clauses that are not empty, between semicolons.
pub(crate) fn clauses(clauses: impl IntoIterator<Item = String>) -> String {
    let clauses: Vec<_> = clauses.into_iter().filter(|clause| !clause.is_empty()).collect();
    clauses.join("; ")
}

/// `From Syzygy files; limit 50`
pub(crate) fn method(survey: &Survey) -> String {
    let mut parts = vec![
        format!("From {}", sources([survey.method])),
        format!("limit {}", survey.limits),
        survey.filter.to_string(),
    ];
    if survey.is_sample {
        let size = grouped(survey.sides[0].counts.total());
        parts.push(format!("estimated from {size} random positions a side"));
    }
    clauses(parts)
}

/// The same for surveys whose general limits may differ.
pub(crate) fn method_of_all(surveys: &[Survey]) -> String {
    let mut parts = vec![format!("From {}", sources(surveys.iter().map(|survey| survey.method)))];
    let exceptions = surveys[0].limits.exceptions();
    if !exceptions.is_empty() {
        parts.push(format!("own limits for {exceptions}"));
    }
    parts.push(surveys[0].filter.to_string());
    if surveys.iter().any(|survey| survey.is_sample) {
        parts.push("figures marked ~ are estimates from a random sample, with 95% intervals".into());
    }
    clauses(parts)
}
