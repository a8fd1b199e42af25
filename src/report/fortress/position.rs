//! How one position is held.

use halfmove::analysis::fortress::{Defence, SafeSquares, Standing};
use halfmove::chess::fen::fen_of;
use halfmove::chess::rules::{Cause, Verdict, side_name};
use halfmove::error::Result;
use halfmove::teach::lessons::{Guide, Step, race};
use halfmove::teach::named::Named;
use shakmaty::Position;

use super::{Basis, chapter, squares, table, title};
use crate::report::page::Diagram;
use crate::report::pgn::line_in_words;
use crate::report::text::{aside, headline, wrapped};
use crate::report::{Output, Page, board, counted, zone};

fn finding(defence: &Defence) -> String {
    let Defence {
        position,
        judgement,
        standing,
        ..
    } = defence;
    let attacker = side_name(defence.attacker);
    let defender = side_name(!defence.attacker);
    let moves = |plies: u32| counted(plies.div_ceil(2).into(), "move");
    match standing {
        Standing::Inside(fortress) => format!("{defender} holds a fortress: {}.", fortress.zone.in_words()),
        Standing::OnTheWay(fortress, way) => {
            let way: Vec<_> = way.iter().map(|&mv| Step::plain(mv)).collect();
            format!(
                "{defender} draws by heading for a fortress: {}. One way there is {}.",
                fortress.zone.in_words(),
                line_in_words(position, &way)
            )
        }
        Standing::Brief if position.is_stalemate() => "The game is drawn by stalemate.".into(),
        Standing::Brief if position.is_game_over() => "The game is drawn: neither side can mate.".into(),
        Standing::Brief => format!(
            "The position is drawn without a fortress: {defender} soon has a capture, a promotion, stalemate or perpetual check."
        ),
        Standing::Active => {
            format!("The position is drawn, but no small zone was found, so {defender}'s defence must stay active.")
        }
        Standing::NotSearched => {
            "The position is drawn. No zone was looked for, since its endgame cannot be read whole.".into()
        }
        Standing::Sheltered(spare) => {
            let spare = spare.map_or(String::new(), |spare| {
                format!(", with {} to spare", counted(spare.into(), "move"))
            });
            let why = match judgement.cause {
                Some(Cause::Clock) => race(attacker, judgement),
                _ => "the win is too long even from a count of 0".into(),
            };
            format!("The position is lost in theory, and only the rule saves {defender}{spare}: {why}.")
        }
        Standing::Lost if position.is_checkmate() => format!("{defender} is mated."),
        Standing::Lost if !judgement.has_distance => format!("The position is lost for {defender}."),
        Standing::Lost => format!(
            "The position is lost for {defender}: {attacker} forces mate, a capture or a pawn move within {}.",
            moves(judgement.plies)
        ),
        Standing::Winning => {
            let how = if judgement.verdict.with_rule() == Verdict::Draw {
                "wins in theory"
            } else {
                "wins"
            };
            format!("{defender} {how}, and needs no fortress.")
        }
    }
}

pub(crate) fn write_squares(out: &mut Output, men: &[SafeSquares]) -> Result<()> {
    squares::table(out, men)
}

/// `guide` and `men` are for the page.
pub(crate) fn write_defence(
    out: &mut Output,
    (defence, named): (&Defence, Option<&Named>),
    (guide, men): (Option<&Guide>, &[SafeSquares]),
    basis: &Basis,
) -> Result<()> {
    let position = &defence.position;
    let fortress = defence.fortress();
    let lead = finding(defence);
    table(out, fortress.map_or(&[], std::slice::from_ref), basis)?;
    let grid = fortress.map_or_else(
        || board::letters(position.board()),
        |fortress| zone::grid(position.board(), &fortress.zone),
    );
    let mut text = format!("{}\n\n{}\n", headline(&lead), board::abreast(&[grid]));
    let named = named.or_else(|| Named::held_by(fortress?));
    text.extend(named.map(|named| wrapped(&format!("{}. {}", named.title, named.idea)) + "\n"));
    let proof = fortress.map_or(String::new(), |fortress| {
        let size = counted(fortress.zone.size() as u64, "set-up");
        let held = counted(fortress.positions, "position");
        let some = if fortress.zone.is_free() {
            ""
        } else {
            " Not all the squares go together; --print fortresses lists the set-ups."
        };
        format!("* marks the zone, whose {size} are proved to hold {held}.{some} ")
    });
    out.say(format!(
        "{text}{}",
        aside(&format!("{proof}{}. {}", fen_of(position), basis.in_words()))
    ))?;
    out.page(|| {
        let mut page = Page::new(
            named.map_or_else(|| basis.material.in_words(), |named| named.title.into()),
            lead,
        );
        let turn = format!("{} to move", side_name(position.turn()));
        page.diagrams([Diagram::of(
            position,
            turn,
            named
                .filter(|_| fortress.is_none())
                .map_or(String::new(), |named| named.idea.into()),
        )]);
        page.text(basis.in_words());
        if let Some((fortress, guide)) = fortress.zip(guide) {
            chapter::add(&mut page, &title(fortress), fortress, guide);
        }
        squares::plot(&mut page, position, men);
        page
    })
}
