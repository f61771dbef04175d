//! A puzzle in rows of numbers: what `.tws` and KPuzzle files have in common.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use itertools::Itertools;
use puzzlec_base::{Result, option};
use puzzlec_group::{Perm, numbered};

use super::generators::{self, Generator};
use super::{ConvertOptions, Notes, Target, names};
use crate::compile::names_rotation;
use crate::puzzle::{Mark, Move, MoveKind, Orbit, Puzzle};

pub(super) struct Table {
    /// The generators, and then the rotations.
    pub moves: Vec<Generator>,
    /// Other names for generators, each with what it stands for.
    pub aliases: Vec<(String, String)>,
}

impl Table {
    /// `mend` makes a name that the format allows, given those of all the moves.
    pub fn new(
        puzzle: &Puzzle,
        options: &ConvertOptions,
        mend: impl Fn(&str, &[&str]) -> String,
        notes: &mut Notes,
    ) -> Result<Self> {
        let mut moves = generators::choose(puzzle, options, notes)?;
        let generators = moves.len();
        let named: HashMap<Perm, usize> = moves.iter().map(|it| it.perm.clone()).zip(0..).collect();
        let own_names = moves.iter().map(|it| it.name.clone()).collect::<HashSet<_>>();
        let others = puzzle.moves.iter().filter(|declared| !own_names.contains(&declared.name));
        let (mut aliases, mut lost) = (Vec::new(), Vec::<&Move>::new());
        for declared in others {
            let (name, perm) = (declared.name.clone(), declared.perm());
            let same = named.get(perm).map(|&index| (index, ""));
            let same = same.or_else(|| Some((*named.get(&perm.inverse())?, "'")));
            match (declared.kind, same) {
                (MoveKind::Rotation, _) if options.rotations => {
                    moves.push(Generator { name, perm: perm.clone() });
                }
                (MoveKind::Move, Some(same)) if !declared.is_guarded() => {
                    aliases.push((name, same))
                }
                _ => lost.push(declared),
            }
        }
        for (kind, heading) in [
            (MoveKind::Move, "moves that would change the counts"),
            (MoveKind::Rotation, &format!("rotations, which `{}` keeps", option("rotations"))),
            (MoveKind::Mirror, "mirrors"),
        ] {
            notes.left_out(heading, lost.iter().filter(|it| it.kind == kind).map(|it| &it.name));
        }
        if options.target == Target::Kpuzzle && moves.len() > generators {
            let rotations = moves[generators..].iter().map(|it| &it.name);
            notes.list("Rotations, which other tools will count as moves", rotations);
        }
        // The names of imported moves imply their notation, and still do in their own format.
        let is_implied = |text: &String| {
            let is_name = || puzzle.moves.iter().any(|it| text.starts_with(&it.name));
            !puzzle.numberings.is_empty() && (options.target == Target::Kpuzzle || is_name())
        };
        let phrases = puzzle.phrases.all().iter().map(|it| it.filled(|at| (at + 1).to_string()));
        notes.left_out("notation", phrases.filter(|text| !is_implied(text)));

        // Nothing but its name says that a move is a rotation.
        let rotations = generators..moves.len();
        let old = moves.iter().map(|it| &*it.name).chain(aliases.iter().map(|(name, _)| &**name));
        let old = old.collect_vec();
        let rename = |index: usize, name: &str| {
            let mended = mend(name, &old);
            match (rotations.contains(&index), names_rotation(&mended)) {
                (true, false) => {
                    names::respelled(name, |c| c.is_ascii_alphabetic()).to_uppercase() + "v"
                }
                (false, true) => mend(&format!("{mended}_move"), &old),
                _ => mended,
            }
        };
        let mut new = names::allowed(&old, rename, notes).into_iter();
        moves.iter_mut().zip(new.by_ref()).for_each(|(it, name)| it.name = name);
        let meanings =
            aliases.iter().map(|&(_, (index, sign))| format!("{}{sign}", moves[index].name));
        Ok(Self { aliases: new.zip(meanings).collect(), moves })
    }
}

/// The solved orbit. An imported one keeps its labels if they are among `labels`, so that positions
/// written for it still fit.
pub(super) fn solved(
    puzzle: &Puzzle,
    orbit: &Orbit,
    labels: Range<i64>,
    notes: &mut Notes,
) -> Vec<Mark> {
    let marks = puzzle.marks(orbit);
    let kinds = marks.iter().map(|mark| (mark.label, mark.period)).unique();
    if marks.iter().all(|mark| labels.contains(&mark.label))
        && kinds.map(|(label, _)| label).all_unique()
        && numbered(orbit.shades(&marks)) == numbered(&puzzle.colours[orbit.stickers()])
    {
        return marks;
    }
    let renumbered = orbit.numbered(&puzzle.colours);
    if renumbered != marks {
        notes.0.push(relabelled(orbit));
    }
    renumbered
}

pub(super) fn relabelled(orbit: &Orbit) -> String {
    format!("{} has new labels, so rows that were written for the old ones do not fit.", orbit.name)
}

/// For each slot, the slot that its piece comes from and the twist that it gains.
pub(super) fn arrivals(orbit: &Orbit, perm: &Perm) -> Vec<(usize, usize)> {
    let mut arrivals = vec![(0, 0); orbit.pieces.len()];
    for source in 0..orbit.pieces.len() {
        let (slot, twist) = orbit.locate(perm.image(orbit.sticker(source, 0)));
        arrivals[slot] = (source, twist);
    }
    arrivals
}
