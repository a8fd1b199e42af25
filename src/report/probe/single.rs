//! One position, explained.

use halfmove::chess::material::Material;
use halfmove::chess::rules::{Cause, History, Limit, OpenDraw, Verdict, side_name};
use halfmove::judge::{Judgement, Line, RankedMove};
use halfmove::words::list;
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Position};

use super::Answered;
use crate::report::board::{abreast, letters};
use crate::report::pgn::Movetext;
use crate::report::text::{aside, capitalized, headline, sources, spelled};
use crate::report::{TextTable, counted};

/// The verdict as a club player would put it.
pub(super) fn sentence(position: &Chess, judgement: &Judgement) -> String {
    let winner = side_name(if judgement.verdict.wins_in_theory() {
        position.turn()
    } else {
        !position.turn()
    });
    let needs = judgement.plies_in_words();
    let has = judgement.plies_left();
    match (judgement.cause, judgement.spare()) {
        _ if position.is_checkmate() => format!("{winner} has given mate."),
        _ if position.is_stalemate() => "A draw: stalemate.".into(),
        _ if judgement.verdict == Verdict::Draw => "A draw with best play, under any move limit or none.".into(),
        _ if !judgement.has_distance => {
            format!("{winner} wins, with no move limit. No table says how long that takes.")
        }
        (Some(Cause::Length), _) if judgement.limit == Limit::None => {
            format!("{winner} wins in theory, but a later phase is too long for its limit.")
        }
        (Some(Cause::Length), _) => {
            format!(
                "{winner} wins in theory, but not under {}, even from clock 0.",
                judgement.limit.rule_name()
            )
        }
        (Some(Cause::Clock), _) => format!("{winner} wins in theory but needs {needs} and has {has}."),
        (None, _)
            if judgement.plies == 1
                && judgement.exact
                && judgement.verdict == Verdict::Win
                && judgement.spare().is_none_or(|spare| spare >= 0) =>
        {
            format!("{winner} wins at once, by mate, a capture or a pawn move.")
        }
        (None, Some(..0)) => format!("{winner} wins with this move: only the player on move may claim the draw."),
        (None, Some(_)) => {
            format!("{winner} wins: forcing mate, a capture or a pawn move takes {needs}, and {winner} has {has}.")
        }
        (None, None) => format!("{winner} wins: forcing mate, a capture or a pawn move takes {needs}."),
    }
}

fn move_rows(position: &Chess, moves: &[RankedMove]) -> TextTable {
    let depth = |ranked: &RankedMove| match ranked.after.cause {
        _ if ranked.verdict == Verdict::Draw || !ranked.after.has_distance => String::new(),
        Some(Cause::Length) => "too long".into(),
        None if ranked.after.is_mate() => "mate".into(),
        _ if ranked.step.is_zeroing() => "zeroes".into(),
        _ if ranked.after.exact => counted(ranked.plies().into(), "ply"),
        _ => format!("{} or {} plies", ranked.plies(), ranked.plies() + 1),
    };
    let groups = moves
        .chunk_by(|a, b| (a.verdict, depth(a)) == (b.verdict, depth(b)))
        .flat_map(|group| group.chunks(10));
    TextTable::new(["verdict", ">distance", "moves"])
        .with_rows(groups.map(|group| {
            let names: Vec<_> = group
                .iter()
                .map(|ranked| SanPlus::from_move(position.clone(), ranked.step).to_string())
                .collect();
            [spelled(group[0].verdict), depth(&group[0]), names.join(" ")]
        }))
        .compact()
}

/// The board, the verdict in a sentence, and every move.
pub(crate) fn view(row: &Answered, position: &Chess, moves: &[RankedMove]) -> String {
    let mover = side_name(position.turn());
    let mut facts = vec![
        row.fen.clone(),
        format!(
            "{}, {mover} to move, clock {}",
            Material::of(position.board()),
            position.halfmoves()
        ),
        String::new(),
    ];
    facts.push(format!("Verdict  {}", row.verdict().unwrap_or_default()));
    if let Some(judgement) = row.judgement() {
        *facts.last_mut().expect("the verdict is there") += &judgement
            .cause
            .map_or(String::new(), |cause| format!(" ({})", cause.name()));
        let doubt = if judgement.rounded {
            " (may be one ply short)"
        } else {
            ""
        };
        facts.extend(judgement.known_dtz().map(|dtz| format!("DTZ      {dtz}{doubt}")));
    }
    facts.extend(row.best_move.iter().map(|san| format!("Best     {san}")));
    let mut text = row.answer.as_ref().map_or_else(
        |error| format!("Unknown: {error}."),
        |answer| sentence(position, &answer.judgement),
    );
    text.extend(
        row.needs
            .map(|moves| format!(" The win needs {}.", counted(moves.into(), "move"))),
    );
    text += &match row.claim {
        Some(OpenDraw::Declared) => {
            format!(" {mover} can claim a draw by declaring a move that is no capture or pawn move.")
        }
        Some(OpenDraw::Automatic) => " The game is already drawn by the 75-move rule.".into(),
        Some(OpenDraw::OnBoard) => format!(" {mover} can claim a draw now."),
        None => String::new(),
    };
    let mut parts = vec![headline(&text), abreast(&[letters(position.board()), facts])];
    parts.extend((!moves.is_empty()).then(|| move_rows(position, moves).to_string()));
    let except = row
        .exceptions
        .as_ref()
        .map_or(String::new(), |exceptions| format!(", with {exceptions}"));
    parts.extend(row.judgement().map(|judgement| {
        aside(&format!(
            "From {}; limit {}{except}.",
            sources([judgement.method]),
            judgement.limit
        ))
    }));
    parts
        .iter()
        .map(|part| part.trim_end())
        .collect::<Vec<_>>()
        .join("\n\n")
}

fn replay(line: &Line, mut remark: impl FnMut(&mut Movetext, &History)) -> (Movetext, History) {
    let mut text = Movetext::default();
    let mut history = History::new(line.start.clone());
    remark(&mut text, &history);
    for &mv in &line.moves {
        text.play(history.last(), mv);
        history.play(mv);
        remark(&mut text, &history);
    }
    (text, history)
}

pub(super) fn bare_moves(line: &Line) -> String {
    replay(line, |_, _| {}).0.joined()
}

pub(crate) fn line_pgn(line: &Line, id: Option<&str>) -> String {
    let mut phase_ends = (1..).zip(&line.phases).scan(0, |end, (number, &plies)| {
        *end += plies;
        Some((number, plies, *end))
    });
    let mut phase = phase_ends.next();
    let (text, history) = replay(line, |text, history| {
        let mut remarks = Vec::new();
        if history.plies() == 0 {
            remarks.push(sentence(&line.start, &line.judgement));
        }
        if let Some((number, plies, _)) = phase.filter(|&(_, _, end)| end == history.plies()) {
            remarks.push(format!("Phase {number} took {}.", counted(plies as u64, "ply")));
            phase = phase_ends.next();
        }
        if line.claim_ply == Some(history.plies()) {
            let defender = line.start.turn() ^ (line.judgement.verdict.wins_in_theory());
            let who = if line.judgement.verdict == Verdict::Draw {
                "either side"
            } else {
                side_name(defender)
            };
            let how = if history.plies() > 0
                && history.last().turn() != defender
                && line.judgement.verdict != Verdict::Draw
            {
                "by declaring this move"
            } else {
                "here"
            };
            remarks.push(capitalized(format!(
                "{who} can claim a draw {how}, at ply {}.",
                history.plies()
            )));
        }
        if !remarks.is_empty() {
            text.comment(&[], &remarks.join(" "));
        }
    });
    let event = id.map_or_else(
        || format!("Best play in {}", Material::of(line.start.board())),
        Into::into,
    );
    let mut tags = vec![
        ("Event", event),
        ("Verdict", line.judgement.verdict.to_string()),
        ("Source", line.judgement.method.name().into()),
        ("Phases", list(&line.phases)),
    ];
    tags.extend(line.claim_ply.map(|ply| ("ClaimPly", ply.to_string())));
    text.game(
        &line.start,
        &tags,
        history
            .last()
            .outcome()
            .known()
            .map_or("1/2-1/2", |outcome| outcome.as_str()),
    )
}
