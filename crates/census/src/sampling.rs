//! Monte Carlo estimation: counting a uniform sample of cases.

use itertools::Itertools;
use puzzlec_base::Result;
use puzzlec_group::{Random, mix};
use rand::SeedableRng;

use super::{Rank, Resources, Shard};

/// Cases drawn from one stream of random numbers. Streams are numbered, so threads change nothing.
const STREAM: u64 = 1024;

/// How many of `size` cases have each rank up to `top`. `draw` draws one case and ranks it.
pub fn sample(
    size: u64,
    seed: u64,
    shard: Shard,
    draw: impl Fn(&mut Random) -> Rank + Sync,
    top: Rank,
    resources: Resources,
) -> Result<Vec<u128>> {
    let streams = shard.tasks(size.div_ceil(STREAM) as usize);
    let mut scratches =
        (0..resources.workers(1 << 10)).map(|_| vec![0; top as usize + 1]).collect_vec();
    resources.progress.stage("sample", streams as u64);
    resources.share(&mut scratches, streams, 1, |counts, nth| {
        let stream = shard.task(nth.start) as u64;
        let mut random = Random::seed_from_u64(mix(seed).wrapping_add(mix(stream)) ^ seed);
        for _ in 0..STREAM.min(size - stream * STREAM) {
            counts[draw(&mut random) as usize] += 1;
        }
    })?;
    Ok((0..=top as usize).map(|rank| scratches.iter().map(|counts| counts[rank]).sum()).collect())
}
