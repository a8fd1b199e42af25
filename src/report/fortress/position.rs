//! How one position is held.

use std::slice;

use halfmove::analysis::fortress::{Basis, Defence, Fortress, SafeSquares, Standing, tables};
use halfmove::chess::fen::fen_of;
use halfmove::chess::rules::{Cause, Verdict, side_name};
use halfmove::error::Result;
use halfmove::teach::lessons::{Guide, LineMove, race};
use halfmove::teach::named::{Named, title_of};
use shakmaty::Position;

use super::{basis_in_words, chapter, squares};
use crate::report::page::Diagram;
use crate::report::pgn::line_in_words;
use crate::report::text::{aside, headline, spelled, wrapped};
use crate::report::{Output, Page, board, counted, zone};

pub(crate) struct PositionReport<'a> {
    pub defence: &'a Defence,
    /// If the position was given by name.
    pub named: Option<&'a Named>,
    /// For the page.
    pub guide: Option<&'a Guide>,
    /// For the page.
    pub men: &'a [SafeSquares],
    pub basis: &'a Basis,
}

impl PositionReport<'_> {
    pub fn write(&self, out: &mut Output) -> Result<()> {
        let fortresses = self.defence.fortress().map_or(&[][..], slice::from_ref);
        out.table("fortresses", || tables::fortresses(fortresses, title_of, self.basis))?;
        out.say(self.summary())?;
        out.page(|| self.page())
    }

    /// The name that was given, or else that of the fortress.
    fn known_as(&self) -> Option<&Named> {
        self.named.or_else(|| Named::held_by(self.defence.fortress()?))
    }

    fn summary(&self) -> String {
        let position = &self.defence.position;
        let fortress = self.defence.fortress();
        let grid = match fortress {
            Some(fortress) => zone::grid(position.board(), &fortress.zone),
            None => board::letters(position.board()),
        };
        let mut text = format!("{}\n\n{}\n", headline(&finding(self.defence)), board::abreast(&[grid]));
        if let Some(named) = self.known_as() {
            text += &wrapped(&format!("{}. {}", named.title, named.idea));
            text += "\n";
        }

        let mut details = format!("{}. {}", fen_of(position), basis_in_words(self.basis));
        if let Some(fortress) = fortress {
            details = format!("{} {details}", self.key_to_the_grid(fortress));
        }
        text + &aside(&details)
    }

    fn key_to_the_grid(&self, fortress: &Fortress) -> String {
        let setups = counted(fortress.zone.size() as u64, "set-up");
        let positions = counted(fortress.positions, "position");
        let mut key = format!("* marks the zone, whose {setups} are proved to hold {positions}.");
        if zone::has_conditional_squares(self.defence.position.board(), &fortress.zone) {
            key += " + marks a square that serves only in some of them.";
        }
        key
    }

    fn page(&self) -> Page {
        let position = &self.defence.position;
        let fortress = self.defence.fortress();
        let named = self.known_as();
        let title = match named {
            Some(named) => named.title.into(),
            None => self.basis.material.in_words(),
        };
        // A fortress's chapter gives its idea.
        let caption = match named {
            Some(named) if fortress.is_none() => named.idea.into(),
            _ => String::new(),
        };

        let mut page = Page::new(title, finding(self.defence));
        let turn = format!("{} to move", side_name(position.turn()));
        page.diagrams([Diagram::of(position, turn, caption)]);
        page.text(basis_in_words(self.basis));
        if let Some((fortress, guide)) = fortress.zip(self.guide) {
            chapter::add(&mut page, &title_of(fortress), fortress, guide);
        }
        squares::add(&mut page, position, self.men);
        page
    }
}

fn finding(defence: &Defence) -> String {
    let position = &defence.position;
    let judgement = &defence.judgement;
    let attacker = side_name(defence.attacker);
    let defender = side_name(!defence.attacker);
    match &defence.standing {
        Standing::Inside(fortress) => format!("{defender} holds a fortress: {}.", fortress.zone.in_words()),
        Standing::OnTheWay(fortress, way) => {
            let rule = fortress.zone.in_words();
            let way: Vec<_> = way.iter().map(|&mv| LineMove::plain(mv)).collect();
            let way = line_in_words(position, &way);
            format!("{defender} draws by heading for a fortress: {rule}. One way there is {way}.")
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
            let spare = match *spare {
                Some(moves) => format!(", with {} to spare", counted(moves.into(), "move")),
                None => String::new(),
            };
            let why = match judgement.cause {
                Some(Cause::Clock) => race(attacker, judgement),
                _ => "the win is too long even from a count of 0".into(),
            };
            format!("The position is lost in theory, and only the rule saves {defender}{spare}: {why}.")
        }
        Standing::Lost if position.is_checkmate() => format!("{defender} is mated."),
        Standing::Lost if !judgement.has_distance => format!("The position is lost for {defender}."),
        Standing::Lost => {
            let moves = counted(judgement.plies.div_ceil(2).into(), "move");
            format!(
                "The position is lost for {defender}: {attacker} forces mate, a capture or a pawn move within {moves}."
            )
        }
        Standing::Winning if judgement.verdict.with_rule() == Verdict::Draw => {
            format!("{defender} wins in theory, and needs no fortress.")
        }
        Standing::Winning => format!("{defender} wins, and needs no fortress."),
        // The library may tell more cases apart than are worded here. The verdict is true of any.
        _ => format!(
            "The position is a {} for {}.",
            spelled(judgement.verdict),
            side_name(position.turn())
        ),
    }
}
