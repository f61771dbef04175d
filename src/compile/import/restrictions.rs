//! The commands that forbid moves: `Illegal`, `Block`, `ForbiddenPairs` and `ForbiddenGroups`.
//!
//! Each is honoured where the model can say the same, and refused where it cannot.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use num_integer::Integer;
use petgraph::algo::is_cyclic_directed;
use petgraph::graphmap::DiGraphMap;
use puzzlec_base::{Diagnostic, Mistakes, Span, mistake};
use puzzlec_group::{Perm, Powers};

use super::AMOUNT;
use super::commands::{Command, Keyword};
use super::definition::{Action, Ban, Definition, Shuffle};
use super::rows;
use crate::puzzle::limits;

/// For each set, the home slots of the pieces with each label, as the file numbers them.
type Homes = Vec<HashMap<i64, Vec<usize>>>;

pub(super) fn add(
    definition: &mut Definition,
    commands: &[Command],
    mistakes: &mut Mistakes,
) -> Option<()> {
    let labelled = definition.sets.iter().map(|set| set.solved.iter().map(|mark| mark.label + 1));
    let homes: Homes = labelled.map(|labels| labels.zip(0..).into_group_map()).collect();
    let (mut forbidding, mut banned) = (Vec::new(), 0);
    for command in commands {
        match command.keyword {
            Some(Keyword::Illegal) => {
                let ban = mistakes.keep(ban(definition, &homes, command, &mut banned))?;
                definition.bans.extend(Some(ban).filter(|ban| !ban.pieces.is_empty()));
            }
            Some(Keyword::Block) => {
                let pieces = mistakes.keep(block(definition, &homes, command))?;
                definition
                    .blocks
                    .extend((pieces.len() > 1).then(|| (command.head.clone(), pieces)));
            }
            _ => forbidding.push(command),
        }
    }
    mistakes.keep(check_powers(definition))?;
    mistakes.keep(check_forbidden(definition, &forbidding))
}

/// `banned` counts the stickers of all the bans so far.
fn ban(
    definition: &Definition,
    homes: &Homes,
    command: &Command,
    banned: &mut usize,
) -> Result<Ban, Diagnostic> {
    let [name, slot, labels @ ..] = &command.arguments[..] else {
        return Err(command.too_short("Illegal EDGES 1 3 4"));
    };
    let set = rows::find_set(name, &definition.shapes, "set")?;
    let what = || format!("a slot of `{}`", name.text());
    let slot = rows::bounded(slot, 1, definition.shapes[set].slots, what)? - 1;
    let labels: Vec<i64> = labels.iter().map(rows::integer).try_collect()?;
    let pieces = labels.iter().unique().filter_map(|label| homes[set].get(label));
    let pieces = pieces.flatten().copied().collect_vec();
    if pieces.contains(&slot) {
        return Err(Diagnostic::new("this makes the solved puzzle illegal")
            .label(&command.span, "`Solved` has one of these pieces in this slot")
            .hint("`Illegal` names a set, a slot and then labels, all counted from 1"));
    }
    *banned += pieces.len() * definition.shapes[set].twist;
    if *banned > limits::RANGE_NAMES {
        return Err(Diagnostic::new("the `Illegal` lines stand for too many stickers")
            .label(&command.head, "this one is past the limit")
            .hint(format!("the limit is {} in all", limits::RANGE_NAMES)));
    }
    Ok(Ban { span: command.span.clone(), set, slot, pieces })
}

fn block(
    definition: &Definition,
    homes: &Homes,
    command: &Command,
) -> Result<Vec<(usize, usize)>, Diagnostic> {
    let mut pieces = Vec::new();
    for (set, name, labels) in rows::sections(command, &definition.shapes)? {
        for word in &labels {
            let label = rows::integer(word)?;
            match homes[set].get(&label).map(Vec::as_slice) {
                Some(&[home]) => pieces.push((set, home)),
                Some(several) => {
                    return Err(Diagnostic::new("a `Block` of alike pieces is not supported")
                        .label(word, format!("{} pieces have this label", several.len()))
                        .hint("give the piece of the block a label of its own in `Solved`"));
                }
                None => {
                    return Err(mistake!("no piece of `{}` has the label {label}", name.text())
                        .label(word, "not in `Solved`"));
                }
            }
        }
    }
    Ok(pieces.into_iter().unique().collect())
}

/// ksolve+ asks of each power of a move which slots it changes, and here all powers carry the same
/// pieces. The two agree unless a power brings home some piece that may be part of a block.
fn check_powers(definition: &Definition) -> Result<(), Diagnostic> {
    let Some((block, _)) = definition.blocks.first() else { return Ok(()) };
    let fused = definition.blocks.iter().flat_map(|(_, pieces)| pieces);
    let fused: HashSet<usize> = fused.map(|&(set, _)| set).collect();
    for declared in &definition.moves {
        let Action::Shuffles(shuffles) = &declared.action else { continue };
        // For each cycle: its set, the least power that undoes it, and whether that stays marked.
        let cycles = |shuffle: &Shuffle| {
            let (set, twist) = (shuffle.set, definition.shapes[shuffle.set].twist);
            shuffle.cycles().into_iter().map(move |cycle| {
                let gained: usize = cycle.iter().map(|(_, gain)| gain).sum();
                (set, cycle.len() * twist / gained.gcd(&twist), twist == 1 && gained > 0)
            })
        };
        let cycles = shuffles.iter().flat_map(cycles).collect_vec();
        let orders = cycles.iter().map(|&(_, order, _)| order).unique().collect_vec();
        let early = cycles.iter().find(|&&(set, order, is_marked)| {
            fused.contains(&set) && !is_marked && orders.iter().any(|other| order % other != 0)
        });
        if let Some(&(set, order, _)) = early {
            let (name, set) = (declared.name.text(), definition.sets[set].name.text());
            return Err(mistake!("`Block` is not supported with the move `{name}`")
                .label(
                    &declared.name,
                    format!("done {order} times, it leaves part of `{set}` as it was"),
                )
                .label(block, "so ksolve+ would block that power differently")
                .hint(
                    "put such pieces in a set with 1 orientation, and let the move twist them by 1",
                ));
        }
    }
    Ok(())
}

/// Forbidden pairs were a way to speed up a search, and change no distance if each is two powers of
/// one move, or one order of two moves that commute. Any others are refused.
fn check_forbidden(definition: &Definition, commands: &[&Command]) -> Result<(), Diagnostic> {
    let Some(first) = commands.first() else { return Ok(()) };
    let moves = Moves::of(definition);
    let is_guarded = !definition.blocks.is_empty() || !definition.bans.is_empty();
    let (mut order, mut work) = (DiGraphMap::<usize, ()>::new(), 0);
    for command in commands {
        command.check_closed(|word| moves.names.contains_key(word))?;
        let pairs: Box<dyn Iterator<Item = (&Span, &Span)>> = match command.keyword {
            Some(Keyword::ForbiddenPairs) => {
                if let Some(odd) =
                    command.words().last().filter(|_| command.words().count() % 2 == 1)
                {
                    return Err(Diagnostic::new("this forbidden pair has only one move")
                        .label(odd, "expected another after this"));
                }
                Box::new(command.words().tuples())
            }
            _ => {
                Box::new(command.lines.iter().flat_map(|line| line.iter().cartesian_product(line)))
            }
        };
        for (a, b) in pairs {
            let (a_base, b_base) = (moves.base(a)?, moves.base(b)?);
            work += moves.stickers.max(256);
            if work > limits::SEQUENCE_WORK >> 4 {
                return Err(Diagnostic::new("there are too many forbidden pairs to check")
                    .label(&command.head, "the limit is passed in this block")
                    .hint("remove them: a search skips redundant pairs by itself"));
            }
            let Some((p, q)) = moves.perm(a_base).zip(moves.perm(b_base)) else {
                return Err(changes_answers(command, a, b));
            };
            if Powers::of(&p).contains(&q) || Powers::of(&q).contains(&p) {
                continue;
            }
            order.add_edge(a_base, b_base, ());
            if is_guarded || !p.commutes_with(&q) || order.contains_edge(b_base, a_base) {
                return Err(changes_answers(command, a, b));
            }
        }
    }
    if is_cyclic_directed(&order) {
        return Err(mistake!("this `{}` is not supported", first.head.text())
            .label(&first.head, "the pairs forbid moves that commute in a circle")
            .hint(REMOVE));
    }
    Ok(())
}

const REMOVE: &str = "remove it to allow every sequence; a search skips redundant pairs by itself";

fn changes_answers(command: &Command, a: &Span, b: &Span) -> Diagnostic {
    let (keyword, first, second) = (command.head.text(), a.text(), b.text());
    mistake!("`{keyword}` cannot forbid `{second}` after `{first}` here")
        .label(b, "that may change which sequences are shortest, and is not supported")
        .hint(REMOVE)
}

/// The moves of a definition, before it is compiled.
struct Moves<'a> {
    definition: &'a Definition,
    names: HashMap<&'a str, usize>,
    /// The first sticker of each set.
    starts: Vec<usize>,
    stickers: usize,
}

impl<'a> Moves<'a> {
    fn of(definition: &'a Definition) -> Self {
        let names = definition.moves.iter().map(|declared| declared.name.text()).zip(0..).collect();
        let mut stickers = 0;
        let starts = definition.shapes.values().map(|shape| {
            stickers += shape.slots * shape.twist;
            stickers - shape.slots * shape.twist
        });
        Self { definition, names, starts: starts.collect(), stickers }
    }

    /// The move that a word is a power of.
    fn base(&self, word: &Span) -> Result<usize, Diagnostic> {
        let text = word.text();
        let shortest = text.trim_end_matches(AMOUNT).len();
        let ends = (shortest..=text.len().min(4 * limits::NAME_CHARS)).rev();
        ends.filter_map(|end| self.names.get(&text[..end])).copied().next().ok_or_else(|| {
            let known = self.definition.moves.iter().map(|declared| declared.name.text());
            Diagnostic::unknown(word, "move", &known.collect_vec())
        })
    }

    /// `None` for a move that is made of others.
    fn perm(&self, index: usize) -> Option<Perm> {
        let Action::Shuffles(shuffles) = &self.definition.moves[index].action else { return None };
        let mut images = (0..self.stickers).collect_vec();
        for Shuffle { set, sources, twists } in shuffles {
            let twist = self.definition.shapes[*set].twist;
            let sticker =
                |slot: usize, step: usize| self.starts[*set] + slot * twist + step % twist;
            for (slot, step) in (0..sources.len()).cartesian_product(0..twist) {
                images[sticker(sources[slot], step)] = sticker(slot, step + twists[slot]);
            }
        }
        Some(Perm::from_images(&images))
    }
}
