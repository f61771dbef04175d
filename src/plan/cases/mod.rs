//! A study's cases, laid out for a tally or for drawing at random.

mod reduction;

use itertools::Itertools;
use num_bigint::BigUint;
use rand::RngExt;

use self::reduction::{Reduction, reduce};
use super::setting::{LISTING_STEPS, Setting, contradiction};
use crate::error::Result;
use crate::group::{Chain, Perm, Point, Random};
use crate::puzzle::{Condition, Inquiry, Question};
use crate::search::{Rival, TALLY_COLUMNS, Tally};
use crate::space::{Judge, Lens, Space, Tower, Walk};
use crate::store::fingerprint;

/// Starts that give every thread enough to do.
const STARTS: usize = 512;
/// Rows with no twists take in places until they are about this long.
const SHORT_ROW: usize = 128;

/// The cases that a lens tells apart.
pub(super) struct Cases<'a> {
    setting: &'a Setting<'a>,
    pub lens: Lens,
    /// A group that holds a position of each case.
    pub group: Chain,
    from: Condition,
    /// The floors for all that `from` looks at, and the choices there that are cases.
    tower: Tower<'a>,
    starts: Vec<Perm>,
    /// Positions that one of these joins are one case. Empty where none is needed.
    merges: Vec<Perm>,
    pub total: BigUint,
}

/// Cases ready for a [`Tally`].
pub(super) struct Rows {
    starts: Vec<(Perm, u64)>,
    floors: Vec<Vec<Perm>>,
    columns: Vec<Perm>,
    rivals: Vec<Rival>,
    /// Every case is the image of one in the rows under one of these.
    pub symmetries: Vec<Perm>,
    /// About how many cases one in the rows stands for.
    pub reduction: usize,
}

impl Rows {
    /// A hash of all that decides which cases each start counts.
    pub fn fingerprint(&self) -> String {
        let images = |perms: &[Perm]| fingerprint(&perms.iter().map(Perm::images).collect_vec());
        let starts = self.starts.iter().map(|(start, weight)| (start.images(), weight));
        let floors = self.floors.iter().chain([&self.columns]).map(|floor| images(floor));
        let rivals = self.rivals.iter().map(|rival| &rival.colours);
        fingerprint(&(starts.collect_vec(), floors.collect_vec(), rivals.collect_vec()))
    }

    pub fn tally(&self) -> Tally<'_> {
        Tally {
            starts: &self.starts,
            floors: &self.floors,
            columns: &self.columns,
            rivals: &self.rivals,
        }
    }
}

impl<'a> Cases<'a> {
    /// A study's cases. Unless they are `merged`, each grip and free move makes a case of its own, so
    /// that all cases are equally likely after a random scramble.
    pub fn new(setting: &'a Setting, inquiry: &Inquiry, lens: Lens, merged: bool) -> Result<Self> {
        match &inquiry.from {
            Some(from) => Self::meeting(setting, inquiry, (lens, merged), setting.framed(from)),
            None => Self::reached(setting, inquiry, (lens, merged)),
        }
    }

    /// What the moves reach.
    fn reached(
        setting: &'a Setting,
        inquiry: &Inquiry,
        (lens, merged): (Lens, bool),
    ) -> Result<Self> {
        let moves = &setting.moves(&inquiry.turns)?;
        let pieces = setting.pieces();
        let question = setting.puzzle.question(&inquiry.turns, &inquiry.frame);
        let space = Space::new(
            &Question { target: lens.target(pieces, moves, &setting.rotations)?, ..question },
            pieces.memory,
        )?;
        let mut group = pieces.group(moves.generators().chain(space.merging()))?;
        if let Some(held) = space.held() {
            let marks = (0..group.degree())
                .map(|s| if held.contains(&s) { s as Point } else { Point::MAX });
            group = pieces.stabiliser(&group, &marks.collect_vec())?.subgroup().clone();
        }
        let total = match (merged, inquiry.is_whole_puzzle()) {
            (false, _) => group.order() / lens.ignored(pieces, &group)?.order(),
            (true, false) => space.classes.clone(),
            (true, true) => space.positions(),
        };
        let merges = space.merging().skip(1).filter(|_| merged && space.held().is_none());
        Ok(Self {
            setting,
            lens,
            from: Condition::ALWAYS,
            tower: Tower::new(pieces, group.clone()),
            group,
            starts: vec![setting.identity().clone()],
            merges: merges.cloned().collect(),
            total,
        })
    }

    /// The puzzle's positions in which `from` holds, with the frame solved.
    pub fn meeting(
        setting: &'a Setting,
        inquiry: &Inquiry,
        (lens, merged): (Lens, bool),
        from: Condition,
    ) -> Result<Self> {
        let pieces = setting.pieces();
        let frame = Lens::new(pieces, &[&setting.frame])?;
        let group = frame.ignored(pieces, setting.positions()?)?;
        let mut merges = if merged { setting.merges(&inquiry.turns)? } else { Vec::new() };
        let mut tower = Tower::new(pieces, group.clone());
        let from_lens = Lens::new(pieces, &[&from])?;
        tower.add_lens(&from_lens)?;
        let starts = setting.list(&tower, tower.floors.len(), (&from, &from_lens), 1, |_| true)?;
        if let Some(from) = inquiry.from.as_ref().filter(|_| starts.is_empty()) {
            return Err(contradiction(from).into());
        }
        // Most rotations take every case out of `from`, and so join none.
        merges.retain(|merge| {
            let both = Condition::all([from.clone(), from.mapped(setting.identity(), merge)]);
            tower.walk(tower.floors.len(), (&both, &from_lens), LISTING_STEPS, |_| false)
                != Walk::Done
        });
        let total = tower.rest().order() / lens.ignored(pieces, &group)?.order() * starts.len();
        let mut cases = Self { setting, lens, group, from, tower, starts, merges, total };
        if !cases.merges.is_empty() {
            cases.list_all()?;
            cases.total = cases.starts.len().into();
        }
        Ok(cases)
    }

    /// Makes every case a start of its own, so that those that merge can be left out.
    fn list_all(&mut self) -> Result<()> {
        self.tower.add_lens(&self.lens)?;
        let (from, floors) = ((&self.from, &self.lens), self.tower.floors.len());
        let starts =
            self.setting.list(&self.tower, floors, from, 1, self.stands_for_its_class())?;
        (self.starts, self.merges) = (starts, Vec::new());
        Ok(())
    }

    /// Whether a position is the least of the cases that merge with it.
    fn stands_for_its_class(&self) -> impl Fn(&Perm) -> bool + Sync {
        let exact = Judge::exact(&self.lens);
        move |position| {
            let name = self.lens.name(position);
            let mut merged = self.merges.iter().map(|merge| position.then(merge));
            !merged.any(|other| self.lens.name(&other) < name && exact.holds(&self.from, &other))
        }
    }

    /// A way to draw cases uniformly.
    pub fn drawer(&self) -> impl Fn(&mut Random) -> Perm + Sync {
        let stands = self.stands_for_its_class();
        move |random| {
            loop {
                let start = &self.starts[random.random_range(0..self.starts.len() as u64) as usize];
                let position = self.tower.rest().random_element(random).then(start);
                if stands(&position) {
                    return position;
                }
            }
        }
    }

    /// Lays the cases out in rows. `goals` are the alternatives' lenses, and `symmetries` a group
    /// that keeps the cases and their distances.
    pub fn rows(&mut self, goals: &[Lens], symmetries: &[Perm], shares: usize) -> Result<Rows> {
        let mut kinds = self.lens.kinds(self.setting.pieces());
        if !self.merges.is_empty() {
            self.list_all()?;
        }
        let reducible = self.from == Condition::ALWAYS && self.tower.floors.is_empty();
        let Reduction { mut starts, mut rivals, floors: first } = if reducible {
            reduce(self.setting, &mut self.tower, (&self.lens, &kinds), symmetries)?
        } else {
            let starts = self.starts.iter().map(|start| (start.clone(), 1)).collect();
            Reduction { starts, rivals: Vec::new(), floors: self.tower.floors.len() }
        };
        order_by_goals(&mut kinds, goals, self.tower.rest());
        kinds.iter().try_for_each(|kind| self.tower.add_places(kind))?;
        let places = self.tower.floors.len() - first;
        self.tower.add_lens(&self.lens)?;

        let mut floors = self.tower.floors[first..].to_vec();
        let mut columns = vec![self.setting.identity().clone()];
        loop {
            let most = if floors.len() > places { TALLY_COLUMNS } else { SHORT_ROW };
            let Some(floor) = floors.pop_if(|floor| floor.len() * columns.len() <= most) else {
                break;
            };
            columns = floor
                .iter()
                .cartesian_product(&columns)
                .map(|(choice, c)| c.then(choice))
                .collect();
        }
        // More starts list the cases in the same order, and so find the same hardest ones.
        let enough = (16 * shares).clamp(STARTS, 16 * STARTS);
        while floors
            .first()
            .is_some_and(|floor| starts.len() < enough && starts.len() * floor.len() <= 64 * enough)
        {
            let floor = floors.remove(0);
            let below = starts.iter().cartesian_product(&floor);
            starts = below.map(|((start, weight), choice)| (choice.then(start), *weight)).collect();
        }
        // A row is scored whole or not at all, so a rival must be placed before the columns.
        if rivals.iter().any(|rival| rival.is_moved_by(&columns)) {
            rivals.clear();
        }
        let heaviest = starts.iter().map(|&(_, weight)| weight as usize).max();
        let reduction = heaviest.unwrap_or(1) * rivals.len().max(1);
        let symmetries = symmetries[..if reducible { symmetries.len() } else { 1 }].to_vec();
        Ok(Rows { starts, floors, columns, rivals, symmetries, reduction })
    }
}

/// Orders kinds so that one goal after another has all its pieces placed, and few are left for the
/// lowest floors, which are visited most. `open` is what is not yet placed.
fn order_by_goals(kinds: &mut Vec<Vec<usize>>, goals: &[Lens], open: &Chain) {
    let loose = |kind: &Vec<usize>| {
        open.generators().any(|g| kind.iter().any(|&s| !kind.contains(&g.image(s))))
    };
    let mut left = std::mem::take(kinds).into_iter().filter(loose).collect_vec();
    let sizes = goals.iter().map(|goal| goal.colours.iter().counts()).collect_vec();
    while !left.is_empty() {
        let seen_by = |(goal, sizes): (&Lens, &std::collections::HashMap<&Point, usize>)| {
            left.iter().positions(|kind| sizes[&goal.colours[kind[0]]] <= kind.len()).collect_vec()
        };
        let wanted = goals
            .iter()
            .zip(&sizes)
            .map(seen_by)
            .filter(|seen| !seen.is_empty())
            .min_by_key(Vec::len);
        kinds.push(left.remove(wanted.map_or(0, |seen| seen[0])));
    }
}
