//! The results of `fortress`.

use rayon::prelude::*;
use shakmaty::{Chess, Color, Position};

use super::{
    Frame, Output, Page, TextTable,
    board::{self, abreast, grid},
    charts::{Heading, board_sheet},
    counted, grouped,
    page::Diagram,
    text::{aside, capitalized, headline, sources},
};
use crate::{
    Cause, Judgement, Result, Verdict,
    fen::fen_of,
    fortress::{Fortresses, Ranking, SafeSquares, SetUp, Strength},
    material::{piece_name, role_name},
    rules::side_name,
};

fn hundredths(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}

fn finding(all: &Fortresses) -> String {
    let (material, defender) = (all.material, side_name(!all.attacker));
    let Some((setup, strength)) = all.setups.first() else {
        return format!("The filter keeps no position of {material}.");
    };
    let (theory, rule) = (hundredths(strength.in_theory()), hundredths(strength.with_rule()));
    match all.ranking {
        Ranking::Theory | Ranking::Strength => format!(
            "In {material}, {defender}'s strongest set-up is {setup}: it holds {theory} of the attacker's placements in theory and {rule} with the rule."
        ),
        Ranking::Rule => format!(
            "In {material}, the rule does most for {defender}'s set-up {setup}: it holds {theory} of the attacker's placements in theory, but {rule} with the rule."
        ),
        Ranking::Siege => {
            let held = hundredths(strength.under_siege().unwrap_or(0.0));
            format!(
                "In {material}, with the attacker's king close and nothing to take, {defender}'s best set-up is {setup}, which holds {held}."
            )
        }
    }
}

fn method(all: &Fortresses) -> String {
    let order = match all.ranking {
        Ranking::Theory => "strength in theory",
        Ranking::Strength => "strength with the rule",
        Ranking::Rule => "what the rule adds",
        Ranking::Siege => "strength under siege",
    };
    let each = all
        .varied_by()
        .map_or(String::new(), |man| format!(", the best for each square of the {}", role_name(man.role)));
    let filter = Some(all.filter.to_string())
        .filter(|filter| !filter.is_empty())
        .map_or(String::new(), |filter| format!("; {filter}"));
    format!(
        "{} by {order}{each}. From {}; limit {}{filter}.",
        counted(all.setups.len() as u64, "set-up"),
        sources([all.method]),
        all.limits
    )
}

fn listing(shown: &[&(SetUp, Strength)]) -> TextTable {
    TextTable::new(["set-up", ">in theory", ">with the rule", ">under siege"]).with_rows(shown.iter().map(
        |(setup, strength)| {
            [
                setup.to_string(),
                hundredths(strength.in_theory()),
                hundredths(strength.with_rule()),
                strength.under_siege().map_or(String::new(), hundredths),
            ]
        },
    ))
}

pub(crate) fn write_ranking(out: &mut Output, all: &Fortresses, most: usize) -> Result<()> {
    for rows in all.setups.chunks(1 << 16).chain(all.setups.is_empty().then_some(&[][..])) {
        out.table("setups", || {
            (Frame::of(rows)
                .with("setup", |row| row.0.to_string())
                .with("holds_in_theory", |row| row.1.in_theory())
                .with("holds_with_rule", |row| row.1.with_rule()))
            .with("holds_under_siege", |row| row.1.under_siege())
            .with("material", |_| all.material)
            .with("limit", |_| all.limits.to_string())
            .with("source", |_| all.method.name())
            .with("sample", |_| false)
            .with("filter", |_| all.filter.to_string())
            .done()
        })?;
    }
    let shown = all.shown(most);
    let siege = "Under siege counts only the placements with the attacker's king two squares away, no check and nothing to take.";
    out.say(format!(
        "{}\n\n{}\n{}",
        headline(&finding(all)),
        listing(&shown),
        aside(&format!("{siege} {}", method(all)))
    ))?;
    if !out.wants("breaks") {
        return Ok(());
    }
    let breaks: Vec<_> = shown.par_iter().map(|(setup, _)| all.breaks(setup)).collect();
    out.table("breaks", || {
        let rows: Vec<_> = shown
            .iter()
            .zip(&breaks)
            .flat_map(|((setup, _), breaks)| breaks.examples.iter().map(move |position| (setup, position)))
            .collect();
        Frame::of(&rows).with("setup", |row| row.0.to_string()).with("fen", |row| fen_of(row.1)).done()
    })?;
    out.page(|| {
        let mut page = Page::new(format!("Fortresses in {}", all.material), finding(all));
        let shares = |strength: &Strength| format!("{} in theory, {} with the rule", hundredths(strength.in_theory()), hundredths(strength.with_rule()));
        let note = |strength: &Strength| match strength.under_siege().filter(|_| all.ranking == Ranking::Siege) {
Some(held) => format!("{} under siege", hundredths(held)),
None => shares(strength),
};
let boards: Vec<_> = shown.iter().map(|(setup, strength)| (board::drawing(&setup.board(), Color::White, &[]), setup.to_string(), note(strength))).collect();
        let heading = Heading { title: format!("{}: {}'s best set-ups", all.material, side_name(!all.attacker)), subtitle: method(all) };
        page.table(listing(&shown)).text(siege);
        page.plot("setups", board_sheet(&heading, &[], &boards, 4), "A set-up's strength is the share of the placements of the attacker's other men, attacker to move, that the defender does not lose.");
        for ((setup, strength), breaks) in shown.iter().zip(&breaks) {
            let broken = format!("Broken by {} of {}.", grouped(breaks.winning), counted(breaks.placements, "placement"));
            let own = Diagram { svg: board::inline(&setup.board(), Color::White, &[]), title: shares(strength), caption: broken, fen: None };
            let step = breaks.examples.len().div_ceil(12).max(1);
            let examples = breaks.examples.iter().step_by(step).take(3).map(|position| Diagram::of(position, format!("{} to move wins", side_name(all.attacker)), String::new()));
            page.heading(setup.to_string()).diagrams([own].into_iter().chain(examples));
        }
        page
    })
}

/// What a square is to the defender: its name in tables, its sign, and its colour.
const SAFETY: [(&str, &str, (u8, u8, u8)); 4] = [
    ("safe", "=", (0x8e, 0xc6, 0xe8)),
    ("too-long", "L", (0xe0, 0xa9, 0xc8)),
    ("clock", "C", (0xf3, 0xc5, 0x5c)),
    ("lost", "×", (0xdd, 0xdf, 0xe3)),
];

fn safety(judgement: &Judgement) -> usize {
    match (judgement.verdict, judgement.cause) {
        (Verdict::Win, _) => 3,
        (Verdict::CursedWin, Some(Cause::Clock)) => 2,
        (Verdict::CursedWin, _) => 1,
        _ => 0,
    }
}

pub(crate) fn write_squares(out: &mut Output, position: &Chess, attacker: Color, men: &[SafeSquares]) -> Result<()> {
    let all: Vec<_> = men.iter().flat_map(|man| man.squares.iter().map(move |square| (man, square))).collect();
    out.table("squares", || {
        (Frame::of(&all)
            .with("piece", |row| row.0.man.char().to_string())
            .with("from", |row| row.0.from.to_string())
            .with("square", |row| row.1.0.to_string()))
        .with("status", |row| SAFETY[safety(&row.1.1)].0)
        .with("verdict", |row| row.1.1.verdict)
        .with("cause", |row| row.1.1.cause.map(Cause::name))
        .with("dtz", |row| row.1.1.known_dtz())
        .with("limit", |row| row.1.1.limit)
        .with("source", |row| row.1.1.method.name())
        .done()
    })?;
    let tally = |man: &SafeSquares| {
        let count =
            |kinds: &[usize]| man.squares.iter().filter(|(_, judgement)| kinds.contains(&safety(judgement))).count();
        (count(&[0]), count(&[1, 2]), count(&[3]))
    };
    let clauses = men.iter().map(|man| {
        format!(
            "the {} on {} is safe on {} and holds only by the rule on {}",
            role_name(man.man.role),
            man.from,
            counted(tally(man).0 as u64, "square"),
            tally(man).1
        )
    });
    let lead = format!(
        "With {} to move at clock {}, {}.",
        side_name(attacker),
        position.halfmoves(),
        clauses.collect::<Vec<_>>().join("; ")
    );
    let key = ["Safe", "Holds: the win is too long", "Holds only thanks to the clock", "Lost"];
    let method = format!("{}. From {}.", fen_of(position), sources(all.iter().map(|row| row.1.1.method)));

    let boards = men.iter().map(|man| {
        let sign = |square| {
            man.squares
                .iter()
                .find(|(to, _)| *to == square)
                .map(|(_, judgement)| SAFETY[safety(judgement)].1.to_owned())
        };
        let board = grid(2, |square| {
            sign(square)
                .or_else(|| position.board().piece_at(square).map(|piece| piece.char().into()))
                .unwrap_or_else(|| "·".into())
        });
        [format!("   {} from {}", role_name(man.man.role), man.from)].into_iter().chain(board).collect()
    });
    let signs: Vec<_> =
        SAFETY.iter().zip(key).map(|((_, sign, _), meaning)| format!("{sign} {}", meaning.to_lowercase())).collect();
    out.say(format!(
        "{}\n\n{}\n{}\n{}",
        headline(&lead),
        abreast(&boards.collect::<Vec<_>>()),
        aside(&signs.join(";  ")),
        aside(&method)
    ))?;
    out.page(|| {
        let boards = men.iter().map(|man| {
            let paint = |(square, judgement): &(_, Judgement)| {
                let (_, sign, (red, green, blue)) = SAFETY[safety(judgement)];
                (*square, format!("rgb({red},{green},{blue})"), sign)
            };
            let (safe, by_rule, lost) = tally(man);
            let drawing =
                board::drawing(position.board(), Color::White, &man.squares.iter().map(paint).collect::<Vec<_>>());
            (
                drawing,
                capitalized(format!("{} from {}", piece_name(man.man), man.from)),
                format!("{safe} safe, {by_rule} held by the rule, {lost} lost"),
            )
        });
        let legend: Vec<_> = SAFETY
            .iter()
            .zip(key)
            .map(|(&(_, sign, (red, green, blue)), meaning)| {
                (format!("{meaning} ({sign})"), plotters::style::RGBColor(red, green, blue))
            })
            .collect();
        let heading = Heading {
            title: format!("Where each defending man may stand, {} to move", side_name(attacker)),
            subtitle: method.clone(),
        };
        let mut page = Page::new("Safe squares", &lead);
        page.plot(
            "safe-squares",
            board_sheet(&heading, &legend, &boards.collect::<Vec<_>>(), men.len().clamp(2, 3)),
            "Each board moves one man to every square and leaves the others in place. Unmarked squares are illegal.",
        );
        page.diagrams([Diagram::of(position, "The position".into(), String::new())]);
        page
    })
}
