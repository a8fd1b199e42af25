//! Chooses the exercises of a lesson: from a whole endgame, from one position, or from a student's games.

use std::collections::VecDeque;

use shakmaty::{Board, Chess, Color, Position};

use super::{
    Exercise, Lesson, Task, Theme,
    questions::{claim_question, may_claim, same_position},
    retract::retractions,
    solution::Problem,
    words,
};
use crate::{
    Audit, Filter, FindingKind, Judge, Limit, Material, Precision, Result, Verdict,
    error::invalid,
    fen::with_clock,
    find::{Found, Order, Pick, Query, pick},
    judge::{Probed, Prober},
    named::{LIBRARY, Named},
    rules::{Claim, ClaimRule, History, numbered},
    symmetry::Symmetry,
};

/// Positions drawn for each exercise that a theme might give; the most natural of them are then worked out.
const DRAWN_PER_EXERCISE: usize = 250;
const TRIED_PER_EXERCISE: usize = 8;

/// What the coach asked for.
pub(crate) struct Brief {
    pub count: usize,
    pub seed: u64,
    pub themes: Vec<Theme>,
    pub filter: Filter,
    pub attacker: Option<Color>,
}

fn finish(title: String, mut exercises: Vec<Exercise>, brief: &Brief) -> Result<Lesson> {
    exercises.truncate(brief.count);
    exercises.sort_by_key(|exercise| exercise.difficulty);
    if exercises.is_empty() {
        invalid!("{title}: nothing here makes an exercise on these themes");
    }
    Ok(Lesson { title, exercises })
}

/// The same for all mirror images of a board.
fn shape(board: &Board) -> String {
    let image = |symmetry: Symmetry| {
        board.iter().map(|(square, man)| (symmetry.square(square), man)).collect::<Board>().to_string()
    };
    Symmetry::all(board.pawns().any()).map(image).min().expect("the identity is a symmetry")
}

fn is_fresh(chosen: &[Exercise], position: &Chess) -> bool {
    let new = shape(position.board());
    chosen.iter().all(|exercise| shape(exercise.position.board()) != new)
}

/// Lower for positions as games reach them: the kings in contact, the attacker's minor pieces near or at the blockade.
fn strangeness(position: &Chess, attacker: Color) -> u32 {
    let board = position.board();
    let target = board.king_of(!attacker).expect("both kings are on the board");
    let blockades = board.by_piece((!attacker).pawn()).shift(attacker.fold_wb(-8, 8));
    let slow = board.by_color(attacker) & (board.kings() | board.knights() | board.bishops()) & !blockades;
    let loose_pawns = (blockades & !board.occupied()).count() as u32;
    slow.into_iter().map(|square| square.distance(target).max(2)).sum::<u32>() + 3 * loose_pawns
}

/// The problem that a drawn position gives for `theme`, if it is worth teaching.
fn pose(prober: &Prober, theme: Theme, found: &Found, limit: Limit) -> Probed<Option<Exercise>> {
    let worth_teaching = |problem: &Problem| {
        let position = &problem.position;
        problem.has_a_point()
            && problem.right.len() <= 2
            && problem.temptations() >= 2
            && !position.is_check()
            && position.capture_moves().is_empty()
            && retractions(position).next().is_some()
    };
    if theme == Theme::Zugzwang {
        let Ok(swapped) = found.position.clone().swap_turn() else { return Ok(None) };
        let (on_move, off_move) = (prober.fresh_verdict(&found.position)?, -prober.fresh_verdict(&swapped)?);
        for (before, step) in retractions(&found.position) {
            let problem = Problem::new(prober, &before)?;
            if worth_teaching(&problem)
                && matches!(problem.right[..], [only] if only.step == step && only.after.verdict == on_move)
            {
                let mut exercise = problem.exercise(prober, None)?;
                if let Task::FindTheMove(solution) = &mut exercise.task {
                    let why = words::zugzwang(&before, on_move, off_move);
                    solution.main_line[0].comment = Some(format!("{} {why}", solution.attempts[0].comment));
                }
                return Ok(Some(Exercise { theme, title: theme.title().into(), ..exercise }));
            }
        }
        return Ok(None);
    }
    // The clock is set so that a single ply decides.
    let clock = match theme {
        Theme::Win => limit.plies() - found.plies,
        Theme::Fiftieth => limit.plies() + 1 - found.plies,
        _ => 0,
    };
    let problem = Problem::new(prober, &with_clock(&found.position, if limit == Limit::None { 0 } else { clock }))?;
    (worth_teaching(&problem) && problem.theme() == theme).then(|| problem.exercise(prober, None)).transpose()
}

pub(crate) fn from_endgame(judge: &mut Judge, material: Material, brief: &Brief) -> Result<Lesson> {
    let (attacker, limit) = (brief.attacker.unwrap_or(material.attacker()), judge.source().limits().of(material));
    if brief.filter.turn.is_some() {
        invalid!("the theme decides who is to move; use --theme instead of --turn");
    }
    let query = |theme: Theme| {
        let filter =
            |turn| Filter { turn: Some(turn), calm: true, ..brief.filter.clone() }.with_natural_bishops(material);
        let plies = |least: u32, most: u32| Some(least.min(limit.plies())..=most.min(limit.plies()));
        match theme {
            Theme::Win => Query {
                filter: filter(attacker),
                verdicts: vec![Verdict::Win],
                plies: plies(7, 25),
                ..Query::default()
            },
            Theme::Fiftieth => Query {
                filter: filter(!attacker),
                verdicts: vec![Verdict::Loss],
                plies: plies(8, 24),
                ..Query::default()
            },
            Theme::Zugzwang => Query {
                filter: Filter { turn: None, calm: false, ..filter(attacker) },
                zugzwang: true,
                plies: plies(6, 60),
                ..Query::default()
            },
            _ => {
                Query { filter: filter(!attacker), verdicts: vec![Verdict::Draw], only_move: true, ..Query::default() }
            }
        }
    };
    // The questions are set in the positions found for holding.
    let asks = |theme: &Theme| brief.themes.contains(theme) && (*theme != Theme::Fiftieth || limit != Limit::None);
    let is_needed =
        |theme: &Theme| asks(theme) || (*theme == Theme::Hold && (asks(&Theme::Claim) || asks(&Theme::Same)));
    let searched: Vec<_> =
        [Theme::Hold, Theme::Win, Theme::Fiftieth, Theme::Zugzwang].into_iter().filter(is_needed).collect();
    let picks: Vec<_> = searched
        .iter()
        .map(|&theme| Pick {
            query: query(theme),
            order: Order::Random,
            most: Some(brief.count * DRAWN_PER_EXERCISE),
            seed: brief.seed,
        })
        .collect();
    let mut pools: Vec<(Theme, VecDeque<Exercise>)> = Vec::new();
    for (theme, mut found) in searched.into_iter().zip(pick(&judge.source().clone(), material, &picks)?) {
        found.sort_by_key(|found| strangeness(&found.position, attacker));
        found.truncate(brief.count * TRIED_PER_EXERCISE);
        let mut pool = VecDeque::new();
        for some in found.chunks(brief.count).filter(|_| asks(&theme)) {
            for posed in judge.each(some, |prober, found| pose(prober, theme, found, limit)) {
                pool.extend(posed?);
            }
            if pool.len() >= brief.count {
                break;
            }
        }
        pools.push((theme, pool));
        for question in
            [Theme::Claim, Theme::Same].into_iter().filter(|question| theme == Theme::Hold && asks(question))
        {
            let wanted = if brief.themes.len() == Theme::ALL.len() { brief.count.div_ceil(12) } else { brief.count };
            pools.push((question, questions(judge, question, &found, wanted, brief.seed)?));
        }
    }
    pools.sort_by_key(|&(theme, _)| theme as usize);

    let mut exercises = Vec::new();
    let is_classic =
        |classic: &&Named| Material::of(classic.position().board()) == material && brief.filter == Filter::default();
    for classic in LIBRARY.iter().filter(is_classic).take(brief.count / 2) {
        exercises.extend(walk(
            judge,
            &classic.position(),
            Some(classic),
            &Brief { count: 1, themes: Theme::ALL.into(), filter: Filter::default(), ..*brief },
        )?);
    }
    exercises.retain(|exercise| asks(&exercise.theme));
    while exercises.len() < brief.count && pools.iter().any(|(_, pool)| !pool.is_empty()) {
        for (_, pool) in &mut pools {
            let is_new = |next: &Exercise| is_fresh(&exercises, &next.position);
            let next = std::iter::from_fn(|| pool.pop_front()).find(is_new);
            exercises.extend(next);
        }
    }
    finish(material.in_words(), exercises, brief)
}

/// Questions whose answers alternate, so that they cannot be guessed from the theme.
fn questions(judge: &mut Judge, theme: Theme, found: &[Found], wanted: usize, seed: u64) -> Result<VecDeque<Exercise>> {
    let mut pool = VecDeque::new();
    for found in found.iter().rev().skip(usize::from(theme == Theme::Same)).step_by(2) {
        let yes = (seed as usize % 2 + pool.len() + usize::from(theme == Theme::Same)) % 2 == 1;
        pool.extend(judge.one(|prober| {
            // One move on, the defender has room to shuffle.
            let Some(step) = prober.answer(&found.position, Precision::Verdict)?.best_move else { return Ok(None) };
            let Some(start) = crate::rules::position(
                crate::rules::after(&found.position, step).board().clone(),
                !found.position.turn(),
            ) else {
                return Ok(None);
            };
            if theme == Theme::Same { same_position(prober, &start, yes) } else { may_claim(prober, &start, yes) }
        })?);
        if pool.len() == wanted {
            break;
        }
    }
    Ok(pool)
}

/// The first choice that the student faces, and the narrowest ones on the hardest way on from there.
fn walk(judge: &mut Judge, start: &Chess, classic: Option<&Named>, brief: &Brief) -> Result<Vec<Exercise>> {
    const LONGEST_WALK: usize = 120;
    let material = Material::of(start.board());
    judge.one(|prober| {
        let verdict = prober.judgement(start, Precision::Verdict)?.verdict;
        let student = match verdict {
            Verdict::Draw => !brief.attacker.unwrap_or(material.attacker()),
            Verdict::Win | Verdict::BlessedLoss => start.turn(),
            Verdict::Loss | Verdict::CursedWin => !start.turn(),
        };
        let (mut history, mut exercises) = (History::new(start.clone()), Vec::<Exercise>::new());
        while exercises.len() < brief.count
            && history.plies() < LONGEST_WALK
            && Material::of(history.last().board()) == material
        {
            let position = history.last();
            let step = if position.turn() == student {
                let mut problem = Problem::new(prober, position)?;
                if let Some(classic) = classic.filter(|_| history.plies() == 0) {
                    problem.right.sort_by_key(|right| right.step != classic.key_move());
                }
                let is_new = is_fresh(&exercises, position);
                let is_narrow = problem.right.len() <= 3
                    && problem.temptations() > 0
                    && !problem.right.iter().any(|right| right.step.is_capture());
                if problem.has_a_point()
                    && brief.themes.contains(&problem.theme())
                    && is_new
                    && (exercises.is_empty() || is_narrow)
                {
                    exercises.push(problem.exercise(prober, None)?);
                }
                problem.right.first().map(|right| right.step)
            } else {
                prober.hardest_try(&history)?
            };
            let Some(step) = step else { break };
            history.play(step);
        }
        if let Some((classic, first)) = classic.zip(exercises.first_mut()) {
            (first.title, first.background) = (classic.title.into(), Some(classic.idea.into()));
        }
        Ok(exercises)
    })
}

pub(crate) fn from_position(
    judge: &mut Judge,
    start: &Chess,
    classic: Option<&Named>,
    brief: &Brief,
) -> Result<Lesson> {
    let title = classic.map_or_else(|| Material::of(start.board()).in_words(), |classic| classic.title.into());
    finish(title, walk(judge, start, classic, brief)?, brief)
}

/// The mistakes in these games, or those of the player whose name holds `player`.
pub(crate) fn from_games(
    judge: &mut Judge,
    title: String,
    games: &[Audit],
    player: Option<&str>,
    brief: &Brief,
) -> Result<Lesson> {
    let is_student = |game: &Audit, color| player.is_none_or(|player| game.is_played_by(color, player));
    // Each game gives its first mistake before any gives its second.
    let mut mistakes = Vec::new();
    for game in games {
        let own = game.findings.iter().filter(|finding| finding.player.is_some_and(|color| is_student(game, color)));
        mistakes.extend(own.enumerate().map(|(number, finding)| (number, game, finding)));
    }
    fastrand::Rng::with_seed(brief.seed).shuffle(&mut mistakes);
    mistakes.sort_by_key(|&(number, ..)| number);
    let mut exercises: Vec<Exercise> = Vec::new();
    for (_, game, finding) in mistakes {
        let Some(history) = game.history.as_ref().filter(|_| exercises.len() < brief.count) else { continue };
        let (exercise, played) = match finding.kind {
            FindingKind::MissedClaim => {
                let limit = game.laws.limit(history.positions()[finding.ply].board(), judge.source().limits());
                let Some(claim) = Claim::any_open(history, finding.ply, limit) else {
                    continue;
                };
                let first = if claim.rule == ClaimRule::Threefold {
                    claim.rule_on(&history.between(0, finding.ply), limit).stood[0]
                } else {
                    finding.ply.saturating_sub(2)
                };
                (Some(claim_question(history.between(first, finding.ply), claim, limit)), String::new())
            }
            kind if kind.is_mistake() && kind != FindingKind::RepetitionAllowed => {
                let (position, step) = (&history.positions()[finding.ply - 1], history.moves()[finding.ply - 1]);
                let exercise = judge.one(|prober| {
                    let problem = Problem::new(prober, position)?;
                    problem.has_a_point().then(|| problem.exercise(prober, Some(step))).transpose()
                })?;
                (exercise, format!(", where {} was played", numbered(position, step)))
            }
            _ => continue,
        };
        let is_new = |next: &Exercise| brief.themes.contains(&next.theme) && is_fresh(&exercises, &next.position);
        let exercise = exercise.filter(is_new);
        exercises.extend(
            exercise
                .map(|exercise| Exercise { background: Some(format!("From {}{played}.", game.title())), ..exercise }),
        );
    }
    if exercises.is_empty() {
        invalid!(
            "{title}: no mistakes in positions that the tables cover, and no missed claims; `halfmove games` says which tables would cover more"
        );
    }
    finish(title, exercises, brief)
}
