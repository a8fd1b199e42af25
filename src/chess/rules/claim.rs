//! Claims of a draw (Articles 9.2 and 9.3): which are open, and the ruling on one that is made.

use shakmaty::{Chess, Move, Position};

use super::{History, Innovation, Laws, Limit, Limits, TimeControl, after, numbered};
use crate::chess::material::Material;
use crate::words::list;

/// A rule under which the player on move may claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ClaimRule {
    /// The same position three times (Article 9.2).
    Threefold,
    /// The move limit (Article 9.3).
    FiftyMoves,
}

impl ClaimRule {
    pub const ALL: [ClaimRule; 2] = [ClaimRule::Threefold, ClaimRule::FiftyMoves];

    /// The name used in tables.
    pub fn name(self) -> &'static str {
        match self {
            ClaimRule::Threefold => "threefold",
            ClaimRule::FiftyMoves => "fifty-moves",
        }
    }
}

/// How the move limit lets the player on move have a draw.
#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum OpenDraw {
    OnBoard,
    Declared,
    Automatic,
}

impl OpenDraw {
    pub fn in_position(position: &Chess, limits: &Limits) -> Option<OpenDraw> {
        let limit = limits.of(Material::of(position.board()));
        let clock = position.halfmoves();
        let is_near = clock.saturating_add(1) >= limit.plies();
        Some(
            match is_near
                .then(|| Claim::open(ClaimRule::FiftyMoves, &History::new(position.clone()), 0, limit))??
                .declared
            {
                Some(_) => OpenDraw::Declared,
                None if limit.ends_the_game_at(clock) => OpenDraw::Automatic,
                None => OpenDraw::OnBoard,
            },
        )
    }
}

/// A claim on the position on the board, or on a move that the player declares.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Claim {
    pub rule: ClaimRule,
    pub declared: Option<Move>,
}

impl Claim {
    pub fn article(self) -> &'static str {
        match (self.rule, self.declared) {
            (ClaimRule::Threefold, Some(_)) => "9.2.1",
            (ClaimRule::Threefold, None) => "9.2.2",
            (ClaimRule::FiftyMoves, Some(_)) => "9.3.1",
            (ClaimRule::FiftyMoves, None) => "9.3.2",
        }
    }

    /// The position that the claim rests on, and its ply.
    fn subject(self, history: &History, ply: usize) -> (Chess, usize) {
        let position = &history.positions()[ply];
        self.declared
            .map_or_else(|| (position.clone(), ply), |mv| (after(position, mv), ply + 1))
    }

    pub fn is_valid(self, history: &History, ply: usize, limit: Limit) -> bool {
        let (position, then) = self.subject(history, ply);
        match self.rule {
            ClaimRule::Threefold => history.earlier(&position, then).nth(1).is_some(),
            ClaimRule::FiftyMoves => position.halfmoves() >= limit.plies() && !position.legal_moves().is_empty(),
        }
    }

    /// A valid claim under `rule` for the player on move after `ply`; on the board if there is one.
    pub fn open(rule: ClaimRule, history: &History, ply: usize, limit: Limit) -> Option<Claim> {
        let position = &history.positions()[ply];
        let is_near = match rule {
            ClaimRule::Threefold => history.nears_threefold(ply),
            ClaimRule::FiftyMoves => position.halfmoves() >= limit.plies() - 1,
        };
        if !is_near {
            return None;
        }
        let declared = position
            .legal_moves()
            .into_iter()
            .filter(|mv| !mv.is_zeroing())
            .map(Some);
        [None]
            .into_iter()
            .chain(declared)
            .map(|declared| Claim { rule, declared })
            .find(|claim| claim.is_valid(history, ply, limit))
    }

    /// A valid claim under either rule.
    pub fn any_open(history: &History, ply: usize, limit: Limit) -> Option<Claim> {
        ClaimRule::ALL
            .into_iter()
            .find_map(|rule| Claim::open(rule, history, ply, limit))
    }

    /// `on the board`, or `by declaring 45...Re1`, for a claim made in `position`.
    pub fn manner(self, position: &Chess) -> String {
        self.declared.map_or("on the board".into(), |mv| {
            format!("by declaring {}", numbered(position, mv))
        })
    }

    /// The ruling on a claim that names no rule: under one that makes it valid, or else the one that was likely meant.
    pub fn rule_on_either(history: &History, declared: Option<Move>, limit: Limit) -> Ruling {
        let [repetition, moves] = ClaimRule::ALL.map(|rule| Claim { rule, declared }.rule_on(history, limit));
        let seen_before = repetition.stood.len() + repetition.look_alikes.len() > 1;
        let clock_is_high = history.last().halfmoves() >= limit.plies() / 2;
        if !repetition.valid && (moves.valid || history.plies() == 0 || (clock_is_high && !seen_before)) {
            moves
        } else {
            repetition
        }
    }

    /// The ruling on this claim, made in the last position of `history`.
    pub fn rule_on(self, history: &History, limit: Limit) -> Ruling {
        let (position, ply) = self.subject(history, history.plies());
        let mut stood: Vec<_> = history.earlier(&position, ply).chain([ply]).collect();
        stood.sort_unstable();
        let before = history.positions().iter().enumerate().take(ply);
        let alike = before.filter(|(then, earlier)| earlier.board() == position.board() && !stood.contains(then));
        let difference = |earlier: &Chess| match () {
            () if earlier.turn() != position.turn() => Difference::SideToMove,
            () if earlier.castles().castling_rights() != position.castles().castling_rights() => Difference::Castling,
            () => Difference::EnPassant,
        };
        let mut played = history.clone();
        self.declared.inspect(|&mv| played.play(mv));
        Ruling {
            claim: self,
            valid: self.is_valid(history, history.plies(), limit),
            look_alikes: alike.map(|(then, earlier)| (then, difference(earlier))).collect(),
            stood,
            limit,
            played,
        }
    }
}

/// Why the same men on the same squares are not the same position.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Difference {
    SideToMove,
    Castling,
    EnPassant,
}

#[derive(Debug, Clone)]
pub struct Ruling {
    pub claim: Claim,
    pub valid: bool,
    /// The plies at which the position stood, the claimed one included.
    pub stood: Vec<usize>,
    pub look_alikes: Vec<(usize, Difference)>,
    limit: Limit,
    /// The game, with the declared move if there is one.
    pub played: History,
}

impl Ruling {
    pub fn position(&self) -> &Chess {
        self.played.last()
    }

    /// The rule, as a sentence names it.
    pub fn ground(&self) -> String {
        if self.claim.rule == ClaimRule::Threefold {
            "threefold repetition".into()
        } else {
            self.limit.rule_name()
        }
    }

    /// What a wrong claim costs, if the game is not over.
    pub fn penalty(&self, control: Option<TimeControl>, laws: Laws) -> String {
        let who = if laws.have(Innovation::PresentEdition) {
            "The opponent"
        } else {
            "Under today's Laws the opponent"
        };
        let declared = if self.claim.declared.is_some() {
            " The declared move must be played."
        } else {
            ""
        };
        format!(
            "{who} gets {}, and play goes on.{declared}",
            TimeControl::penalty(control)
        )
    }

    fn moment(&self, ply: usize) -> String {
        match ply.checked_sub(1) {
            None => "at the start".into(),
            Some(before) => {
                format!(
                    "after {}",
                    numbered(&self.played.positions()[before], self.played.moves()[before])
                )
            }
        }
    }

    pub fn reason(&self) -> String {
        let clock = self.position().halfmoves();
        let needed = self.limit.plies();
        if self.claim.rule == ClaimRule::FiftyMoves {
            let moment = if self.claim.declared.is_some() {
                format!(" {}", self.moment(self.played.plies()))
            } else {
                String::new()
            };
            return match () {
                () if self.limit == Limit::None => "There is no move limit to claim under.".into(),
                () if clock >= needed && !self.valid => {
                    format!("The game is over{moment}, so there is nothing to claim.")
                }
                () => format!(
                    "The clock stands at {clock} plies without a capture or pawn move{moment}; a claim needs {needed}."
                ),
            };
        }
        let times = match self.stood.len() {
            1 => "only once".into(),
            2 => "only twice".into(),
            times => format!("{times} times"),
        };
        let mut reason = format!(
            "The position stands {times}: {}.",
            list(self.stood.iter().map(|&ply| self.moment(ply)))
        );
        for &(ply, difference) in &self.look_alikes {
            let why = match difference {
                Difference::SideToMove => "the side to move was different",
                Difference::Castling => "the castling rights were different",
                Difference::EnPassant => "an en passant capture was possible",
            };
            reason += &format!(
                " The men stood the same {}, but {why} (Article 9.2.3).",
                self.moment(ply)
            );
        }
        reason
    }
}
