//! Which probes are worth making, and in what order.
//!
//! That depends on the cost that is left, on the position, and on what the earlier probes have
//! already cut off, so it is learnt as the search goes. A probe is made if the work below the nodes
//! that it cuts off is more than its own. Now and then a batch tries them all. Leaving a probe out
//! never changes an answer.

/// Costs left, in steps, that are told apart.
const STRATA: usize = 48;
/// The period, in batches, at which every probe is tried and the order is renewed.
const REVIEW: u32 = 32;
/// Tries after which the older ones count half, and before which a probe is not judged.
const MEMORY: f32 = 4096.0;
const TRIAL: f32 = 64.0;

pub(super) struct Schedule {
    probes: usize,
    strata: Vec<Stratum>,
}

/// The batches with about one cost left.
struct Stratum {
    order: Vec<usize>,
    /// How many probes of the order are worth making.
    useful: usize,
    /// For each probe, the children that it tried and those that it cut off.
    tallies: Vec<(f32, f32)>,
    batches: u32,
    work: u64,
    passed: u64,
}

impl Schedule {
    pub fn new(probes: usize) -> Self {
        Self { probes, strata: Vec::new() }
    }

    /// Starts a batch that has about `left` steps to go, and returns its stratum.
    #[inline]
    pub fn begin(&mut self, left: u64) -> usize {
        let (at, probes) = ((left as usize).min(STRATA), self.probes);
        while self.strata.len() <= at {
            let (order, tallies) = ((0..probes).collect(), vec![(0.0, 0.0); probes]);
            self.strata.push(Stratum {
                order,
                useful: probes,
                tallies,
                batches: 0,
                work: 0,
                passed: 0,
            });
        }
        at
    }

    #[inline]
    pub fn length(&self, stratum: usize) -> usize {
        let stratum = &self.strata[stratum];
        if stratum.batches.is_multiple_of(REVIEW) { self.probes } else { stratum.useful }
    }

    #[inline]
    pub fn probe(&self, stratum: usize, turn: usize) -> usize {
        self.strata[stratum].order[turn]
    }

    #[inline]
    pub fn record(&mut self, stratum: usize, probe: usize, tried: usize, cut: usize) {
        let tally = &mut self.strata[stratum].tallies[probe];
        let kept = if tally.0 > MEMORY { 0.5 } else { 1.0 };
        *tally = (tally.0 * kept + tried as f32, tally.1 * kept + cut as f32);
    }

    #[inline]
    pub fn end(&mut self, at: usize, work: u64, passed: usize) {
        let stratum = &mut self.strata[at];
        stratum.work += work;
        stratum.passed += passed as u64;
        stratum.batches += 1;
        if stratum.batches % REVIEW == 1 || stratum.batches.is_power_of_two() {
            self.review(at);
        }
    }

    fn review(&mut self, at: usize) {
        let below: u64 = self.strata[..at].iter().map(|stratum| stratum.work).sum();
        let Stratum { order, useful, tallies, passed, .. } = &mut self.strata[at];
        // Until its subtrees are searched, a node looks cheaper than it is.
        let saving = 8.0 + below as f32 / (*passed).max(1) as f32;
        let rate = |&probe: &usize| (tallies[probe].1 + 0.5) / (tallies[probe].0 + 8.0);
        let pays = |probe: &usize| tallies[*probe].0 < TRIAL || rate(probe) * saving > 1.0;
        order.sort_by(|a, b| pays(b).cmp(&pays(a)).then(rate(b).total_cmp(&rate(a))));
        *useful = order.partition_point(pays);
    }
}
