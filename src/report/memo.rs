//! What `memo` prints.

use itertools::Itertools;
use num_traits::ToPrimitive;
use puzzlec_group::Point;
use serde_json::{Map, Value, json};

use super::document::{Column, Document, Fact, Table};
use super::{JSON_FORMAT, Report, number, strings};
use crate::cycles::{Cascade, Execution};
use crate::expr::{Cycle, Number};
use crate::plan::{Memo, OrbitMemo};
use crate::puzzle::Puzzle;

/// A memo, with the puzzle that it is of.
pub(crate) struct MemoReport<'a> {
    pub puzzle: &'a Puzzle,
    pub memo: &'a Memo,
}

impl MemoReport<'_> {
    fn letter(&self, sticker: usize) -> Option<&String> {
        self.memo.lettering.as_ref()?.letters.get(&(sticker as Point))
    }

    /// A sticker's letter, or else its name.
    fn word(&self, sticker: usize) -> String {
        self.letter(sticker).cloned().unwrap_or_else(|| self.puzzle.name_of(sticker))
    }

    /// `UF (C)`.
    fn in_full(&self, sticker: usize) -> String {
        let name = self.puzzle.name_of(sticker);
        self.letter(sticker).map_or(name.clone(), |letter| format!("{name} ({letter})"))
    }

    /// Cycles of targets: `XMEU AWA`, or `UB DL | FR RU FR` unless each has a letter of one character.
    fn targets(&self, cycles: &[Vec<usize>]) -> String {
        let is_short =
            |&sticker: &usize| self.letter(sticker).is_some_and(|l| l.chars().count() == 1);
        let are_short = cycles.iter().flatten().all(is_short);
        let (within, between) = if are_short { ("", " ") } else { (" ", " | ") };
        let cycles = cycles.iter().filter(|targets| !targets.is_empty());
        cycles.map(|targets| targets.iter().map(|&it| self.word(it)).join(within)).join(between)
    }

    fn run(&self, targets: &[usize]) -> String {
        self.targets(&[targets.to_vec()])
    }

    fn names(&self, targets: &[usize]) -> Vec<String> {
        targets.iter().map(|&sticker| self.puzzle.name_of(sticker)).collect()
    }

    /// `L flip`, `X cw`.
    fn in_place(&self, memo: &OrbitMemo) -> Vec<String> {
        let twisted = |&(sticker, twist): &(usize, usize)| {
            let way = match (self.puzzle.orbits[memo.orbit].twist, twist, &self.puzzle.solid) {
                (2, ..) => "flip".into(),
                (3, 1, Some(_)) => "cw".into(),
                (3, 2, Some(_)) => "ccw".into(),
                _ => format!("+{twist}"),
            };
            format!("{} {way}", self.word(sticker))
        };
        memo.trace.in_place.iter().map(twisted).collect()
    }

    fn orbit_name(&self, orbit: usize) -> &str {
        &self.puzzle.orbits[orbit].name
    }

    fn describe(&self, memo: &OrbitMemo, document: &mut Document) {
        let or_none = |text: String| if text.is_empty() { "(none)".into() } else { text };
        let cycles = &memo.trace.cycles;
        let is_lettered = cycles.iter().flatten().any(|&sticker| self.letter(sticker).is_some());
        let named = cycles.iter().filter(|it| !it.is_empty()).map(|it| self.names(it).join(" "));
        let types = [&memo.shape.buffer].into_iter().chain(unsolved(memo));
        let types = types.map(|cycle| format!("({},{})", cycle.length, cycle.twist)).join(" ");
        document.heading(self.orbit_name(memo.orbit));
        document.facts([
            Fact::new("Buffer", self.in_full(memo.buffer)),
            Fact::new("Memo", or_none(self.targets(cycles))),
            Fact::list("Stickers", is_lettered.then(|| named.collect_vec().join(" | "))),
            Fact::new("In place", self.in_place(memo).join(", ")),
            Fact::new(
                "Targets",
                format!("{}, with {}", targets(memo), number::several(breaks(memo), "break")),
            ),
            Fact::new("Parity", if memo.shape.parity() == 1 { "odd" } else { "even" }),
            Fact::new("Cycles", types),
        ]);
        document.facts(memo.cascade.iter().flat_map(|cascade| self.cascade_facts(cascade)));
    }

    fn cascade_facts(&self, cascade: &Cascade) -> [Fact; 3] {
        let steps = |execution: &Execution, parity: Option<usize>| {
            let steps = [
                Some(self.run(&execution.targets)),
                Some(format!("in place {}", self.run(&execution.in_place)))
                    .filter(|_| !execution.in_place.is_empty()),
                parity.map(|slot| self.parity_on(cascade, slot)),
            ];
            steps.into_iter().flatten().filter(|step| !step.is_empty()).join(", ")
        };
        let cascaded = cascade.cascaded.as_ref().map(|(slot, rest)| steps(rest, Some(*slot)));
        let midway = cascade.midway.map(|slot| {
            let (before, after) = around(cascade, slot);
            let after = Execution { targets: after.to_vec(), ..cascade.plain.clone() };
            let steps = [self.run(before), self.parity_on(cascade, slot), steps(&after, None)];
            steps.into_iter().filter(|step| !step.is_empty()).join(", ")
        });
        let or_none = |trace: Option<String>| trace.unwrap_or("no slot applies".into());
        [
            Fact::new("Plain trace", steps(&cascade.plain, None)),
            Fact::new("Cascade", or_none(cascaded)),
            Fact::new("Mid-way parity", or_none(midway)),
        ]
    }

    fn parity_on(&self, cascade: &Cascade, slot: usize) -> String {
        format!("parity {} (slot {})", self.word(cascade.slots[slot]), slot + 1)
    }

    fn orbit_json(&self, index: usize, memo: &OrbitMemo) -> Value {
        let pair = |cycle: &Cycle| json!([cycle.length, cycle.twist]);
        let algs =
            self.memo.algs.iter().map(|(name, counts)| (name.clone(), figure(&counts[index])));
        json!({
            "name": self.orbit_name(memo.orbit),
            "buffer": self.puzzle.name_of(memo.buffer),
            "memo": self.targets(&memo.trace.cycles),
            "stickers": memo.trace.cycles.iter().map(|it| self.names(it)).collect_vec(),
            "in_place": self.in_place(memo),
            "targets": targets(memo),
            "breaks": breaks(memo),
            "solved": memo.shape.cycles.len() - unsolved(memo).count(),
            "parity": memo.shape.parity(),
            "buffer_cycle": pair(&memo.shape.buffer),
            "other_cycles": unsolved(memo).map(pair).collect_vec(),
            "algs": algs.collect::<Map<_, _>>(),
            "parity_traces": memo.cascade.as_ref().map(|cascade| self.cascade_json(cascade)),
        })
    }

    fn cascade_json(&self, cascade: &Cascade) -> Value {
        let execution = |execution: &Execution| json!({ "targets": self.run(&execution.targets), "in_place": self.run(&execution.in_place) });
        let on_slot = |slot: usize, mut object: Value| {
            object["parity"] = json!(self.word(cascade.slots[slot]));
            object["slot"] = json!(slot + 1);
            object
        };
        let midway = |slot| {
            let (before, after) = around(cascade, slot);
            on_slot(slot, json!({ "before": self.run(before), "after": self.run(after) }))
        };
        json!({
            "plain": execution(&cascade.plain),
            "cascade": cascade.cascaded.as_ref().map(|(slot, rest)| on_slot(*slot, execution(rest))),
            "midway": cascade.midway.map(midway),
        })
    }
}

/// The plain trace's targets before a slot's, and those after it.
fn around(cascade: &Cascade, slot: usize) -> (&[usize], &[usize]) {
    let mut sides = cascade.plain.targets.splitn(2, |&target| target == cascade.slots[slot]);
    sides.next_tuple().expect("the slot is a target")
}

fn unsolved(memo: &OrbitMemo) -> impl Iterator<Item = &Cycle> {
    memo.shape.cycles.iter().filter(|cycle| !cycle.is_solved())
}

fn targets(memo: &OrbitMemo) -> usize {
    memo.trace.cycles.iter().map(Vec::len).sum()
}

fn breaks(memo: &OrbitMemo) -> usize {
    memo.trace.cycles.len() - 1
}

fn total(counts: &[Number]) -> Number {
    counts.iter().fold(Number::ZERO, |sum, count| sum.plus(count))
}

fn figure(number: &Number) -> Value {
    number.small().map_or_else(|| json!(number.ratio().to_f64()), |whole| json!(whole))
}

impl Report for MemoReport<'_> {
    fn document(&self) -> Document {
        let memo = self.memo;
        let held =
            memo.held.map(|sticker| format!("{}, kept solved", self.puzzle.name_of(sticker)));
        let mut document = Document::default();
        document.title(&self.puzzle.name);
        document.facts([
            Fact::list("Lettering", memo.lettering.as_ref().map(|it| it.name.clone())),
            Fact::list("Held by", held),
            Fact::new("Order", number::size(&memo.order)),
        ]);
        memo.orbits.iter().for_each(|orbit| self.describe(orbit, &mut document));
        for &(orbit, misplaced) in &memo.alike {
            document.heading(self.orbit_name(orbit));
            let note = format!("{misplaced}; alike pieces have no one memo");
            document.facts([Fact::new("Misplaced", note)]);
        }
        if !memo.algs.is_empty() {
            let row = |(name, counts): &(String, Vec<Number>)| {
                let parts = memo.orbits.iter().zip(counts);
                let mut parts =
                    parts.map(|(it, count)| format!("{} {count}", self.orbit_name(it.orbit)));
                vec![name.clone(), total(counts).to_string(), parts.join(" + ")]
            };
            document.table(Table {
                columns: vec![
                    ("Level", Column::Words),
                    ("Algs", Column::Numbers),
                    ("", Column::Words),
                ],
                rows: memo.algs.iter().map(row).collect(),
            });
        }
        document
    }

    fn json(&self) -> Value {
        let memo = self.memo;
        let orbits = memo.orbits.iter().enumerate().map(|(at, orbit)| self.orbit_json(at, orbit));
        let alike = memo.alike.iter().map(|&(orbit, n)| (self.orbit_name(orbit).into(), json!(n)));
        let algs = memo.algs.iter().map(|(name, counts)| (name.clone(), figure(&total(counts))));
        json!({
            "format": JSON_FORMAT,
            "puzzle": self.puzzle.name,
            "lettering": memo.lettering.as_ref().map(|lettering| &lettering.name),
            "held": memo.held.map(|sticker| self.puzzle.name_of(sticker)),
            "order": number::json_integer(&memo.order),
            "orbits": orbits.collect_vec(),
            "misplaced": alike.collect::<Map<_, _>>(),
            "algs": algs.collect::<Map<_, _>>(),
        })
    }

    fn records(&self) -> Vec<Vec<String>> {
        let mut header =
            strings(["orbit", "buffer", "memo", "in_place", "targets", "breaks", "parity"]);
        header.extend(self.memo.algs.iter().map(|(name, _)| format!("algs_{name}")));
        let record = |(index, memo): (usize, &OrbitMemo)| {
            let mut record =
                strings([self.orbit_name(memo.orbit), &self.puzzle.name_of(memo.buffer)]);
            record.extend([self.targets(&memo.trace.cycles), self.in_place(memo).join(", ")]);
            record
                .extend([targets(memo), breaks(memo), memo.shape.parity()].map(|n| n.to_string()));
            record.extend(self.memo.algs.iter().map(|(_, counts)| counts[index].to_string()));
            record
        };
        [header].into_iter().chain(self.memo.orbits.iter().enumerate().map(record)).collect()
    }
}
