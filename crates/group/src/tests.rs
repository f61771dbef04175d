//! The group algorithms against plain listings of small groups, and against published orders.

use itertools::Itertools;
use num_bigint::BigUint;
use num_traits::ToPrimitive;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::*;

const MEMORY: u64 = 1 << 30;

/// Generators that often keep some blocks, so that all kinds of small group come up.
fn small_group(random: &mut Random) -> Vec<Perm> {
    let mut generator = |_| {
        let mut points = (0..8).collect_vec();
        let (length, stride) = (random.random_range(2..=4), random.random_range(1..=2));
        points.shuffle(random);
        let mut images = (0..8).collect_vec();
        for cycle in points.chunks_exact(length).step_by(stride) {
            (0..length).for_each(|at| images[cycle[at]] = cycle[(at + 1) % length]);
        }
        Perm::from_fn(8, |point| images[point])
    };
    (0..2).map(&mut generator).collect()
}

fn listed(generators: &[Perm]) -> Vec<Perm> {
    closure(8, generators, usize::MAX).unwrap().into_iter().collect()
}

fn chain(generators: &[Perm]) -> Chain {
    Chain::new(generators[0].degree(), generators, MEMORY).unwrap()
}

#[test]
fn order_membership_and_intersections_match_a_listing() {
    let random = &mut random();
    for _ in 0..150 {
        let (first, second) = (small_group(random), small_group(random));
        let (all, other) = (listed(&first), closure(8, &second, usize::MAX).unwrap());
        assert_eq!(chain(&first).order(), all.len().into());
        let second = chain(&second);
        assert!(all.iter().take(200).all(|perm| second.contains(perm) == other.contains(perm)));
        let common = all.iter().filter(|perm| other.contains(*perm)).count();
        assert_eq!(chain(&first).intersection(&second).unwrap().order(), common.into());
    }
}

#[test]
fn stabilisers_and_fixed_patterns_match_a_listing() {
    let random = &mut random();
    for _ in 0..150 {
        let generators = small_group(random);
        let (all, group) = (listed(&generators), chain(&generators));
        let labels = (0..8).map(|_| random.random_range(0..3)).collect_vec();
        let patterns = all.iter().map(|perm| perm.carry(&labels)).unique().collect_vec();
        let stabiliser = Stabiliser::new(&group, &labels).unwrap();
        assert_eq!(stabiliser.subgroup().order(), (all.len() / patterns.len()).into());

        let mut shuffled = labels.clone();
        shuffled.shuffle(random);
        let carried = stabiliser.transporter(&shuffled).unwrap().map(|perm| perm.carry(&labels));
        assert_eq!(carried.as_ref(), patterns.iter().find(|&pattern| *pattern == shuffled));

        let element = group.random_element(random);
        let fixed = patterns.iter().filter(|&pattern| element.carry(pattern) == *pattern).count();
        assert_eq!(count_fixed(&group, &labels, &element).unwrap(), fixed.into());
    }
}

#[test]
fn words_multiply_out_to_their_members() {
    let random = &mut random();
    for _ in 0..20 {
        let generators = small_group(random);
        let generators =
            generators.iter().flat_map(|g| [g.clone(), g.inverse()]).unique().collect_vec();
        let group = chain(&generators);
        let member = group.random_element(random);
        let word = Words::new(
            &group,
            0..group.degree(),
            generators.clone(),
            Perm::is_identity,
            Budget::of(u64::MAX),
        )
        .unwrap()
        .making(&member);
        assert_eq!(word.iter().fold(Perm::identity(8), |p, &at| p.then(&generators[at])), member);
    }
}

/// Sifting alone gives words of millions of letters for the last of these levels.
#[test]
fn words_stay_short_in_a_long_chain() {
    const SIDE: usize = 9;
    let (degree, random) = (SIDE * SIDE, &mut random());
    let shifted = |line: usize, at: usize| match line.checked_sub(SIDE) {
        None if at / SIDE == line => line * SIDE + (at + 1) % SIDE,
        Some(column) if at % SIDE == column => (at + SIDE) % degree,
        _ => at,
    };
    let lines = (0..2 * SIDE).map(|line| Perm::from_fn(degree, |at| shifted(line, at)));
    let generators = lines.flat_map(|line| [line.inverse(), line]).collect_vec();
    let (group, budget) = (chain(&generators), Budget::of(MEMORY));
    let words =
        Words::new(&group, 0..degree, generators.clone(), Perm::is_identity, budget).unwrap();
    let member = group.random_element(random);
    let word = words.undoing(&member);
    assert!(word.iter().fold(member, |made, &at| made.then(&generators[at])).is_identity());
    // Each tile takes one 3-cycle of 4 moves, set up by at most three walks of `SIDE` moves.
    assert!(word.len() < degree * (4 + 6 * SIDE), "{}", word.len());
}

/// The Mathieu group's generators act on the projective line over 23, with 23 for infinity.
fn mathieu() -> [Perm; 3] {
    let power =
        |base: usize, exponent: u32| (0..exponent).fold(1, |product, _| product * base % 23);
    let shift = Perm::from_fn(24, |t| if t == 23 { t } else { (t + 1) % 23 });
    let flip = Perm::from_fn(24, |t| if t % 23 == 0 { 23 - t } else { 23 - power(t, 21) });
    let cube = Perm::from_fn(24, |t| match t {
        0 | 23 => t,
        _ if power(t, 11) == 1 => power(t, 3) * power(9, 21) % 23,
        _ => power(t, 3) * 9 % 23,
    });
    [shift, flip, cube]
}

/// It falls far short of the bound from parity, so only the slow proof accepts it.
#[test]
fn the_mathieu_group_has_its_published_order() {
    assert_eq!(chain(&mathieu()).order(), BigUint::from(244_823_040u32));
}

#[test]
fn a_chain_that_would_outgrow_its_memory_is_refused() {
    let cycle = Perm::from_fn(60_000, |point| (point + 1) % 60_000);
    assert!(matches!(Chain::new(60_000, &[cycle], MEMORY), Err(Intractable::Memory(_))));
}

/// Where a move takes each piece of an orbit, and with what twist.
type Landings = Vec<(usize, usize)>;

/// Generators on a few orbits of pieces. An orbit may go its own way, follow the first one's pieces
/// with twists of its own, or copy the one before, turning the same way or the other.
fn puzzle_like(random: &mut Random, most_orbits: usize) -> Vec<Perm> {
    let mut generators = vec![Vec::new(); random.random_range(2..=4)];
    let mut orbits: Vec<(usize, Vec<Landings>)> = Vec::new();
    for _ in 0..random.random_range(1..=most_orbits) {
        let pieces = *[3, 5, 8, 8, 9, 10].choose(random).unwrap();
        let mut twist = *[1, 1, 2, 3, 4, 6].choose(random).unwrap();
        let mut moves = generators.iter().map(|_| (0..pieces).collect_vec()).collect_vec();
        moves.iter_mut().for_each(|places| places.shuffle(random));
        let kind = if orbits.is_empty() { 9 } else { random.random_range(0..7) };
        if kind == 0 {
            moves = orbits[0].1.iter().map(|it| it.iter().map(|to| to.0).collect()).collect();
        }
        // Twisting all pieces alike, or only by even amounts, makes groups that are nearly giants.
        let (is_rigid, step) = (random.random_bool(0.15), random.random_range(3..=6) / 3);
        let twisted = |places: Vec<usize>| {
            let all = random.random_range(0..twist);
            let own = |random: &mut Random| all + step * random.random_range(0..twist);
            places.into_iter().map(|to| (to, if is_rigid { all } else { own(random) })).collect()
        };
        let mut moves: Vec<Vec<_>> = moves.into_iter().map(twisted).collect();
        if let (1 | 2, Some(before)) = (kind, orbits.last()) {
            (twist, moves) = before.clone();
            moves.iter_mut().flatten().for_each(|to| to.1 *= if kind == 1 { 1 } else { twist - 1 });
        }
        for (images, moved) in generators.iter_mut().zip(&moves) {
            let start = images.len();
            let stickers = moved.iter().cartesian_product(0..twist);
            images.extend(stickers.map(|((to, by), at)| start + to * twist + (at + by) % twist));
        }
        orbits.push((twist, moves));
    }
    generators.iter().map(|images| Perm::from_images(images)).collect()
}

/// The group by its giants, if it has any, and by a chain.
fn both_ways(generators: &[Perm]) -> Option<[Group; 2]> {
    let group = |seek_giants| {
        Group::with(generators[0].degree(), generators.to_vec(), seek_giants, Budget::of(MEMORY))
    };
    let quick = group(true).ok().filter(|group| group.quotient.is_some())?;
    Some([quick, group(false).unwrap()])
}

/// Labels of any variety, with stretches of one label so that some pieces hide their twist.
fn some_labels(degree: usize, random: &mut Random) -> Vec<Point> {
    let (kinds, change) = (*[2, 2, 3, 1000].choose(random).unwrap(), random.random_range(0.1..1.0));
    let mut label = 0;
    let next = |_| {
        label = if random.random_bool(change) { random.random_range(0..kinds) } else { label };
        label
    };
    (0..degree).map(next).collect()
}

#[test]
fn giants_give_the_order_members_and_patterns_that_a_chain_does() {
    let random = &mut random();
    let (mut tried, mut mixed, mut shadowed, mut lookalikes) = (0, 0, 0, 0);
    for _ in 0..150 {
        let Some([quick, plain]) = both_ways(&puzzle_like(random, 3)) else { continue };
        assert_eq!(quick.order(), plain.order());
        assert_eq!(quick.try_chain().unwrap().order(), plain.order());
        let (degree, quotient) = (plain.degree(), quick.quotient.as_ref().unwrap());
        tried += 1;
        mixed += usize::from(!quotient.rest.is_empty());
        shadowed += usize::from(quotient.parts.shadows.iter().any(|it| !it.is_empty()));

        let labels = some_labels(degree, random);
        let [ours, theirs] = [&quick, &plain].map(|group| Patterns::new(group, &labels).unwrap());
        assert_eq!(ours.stabiliser_order(), theirs.stabiliser_order());
        for _ in 0..12 {
            // A member, spoiled by nothing, by a swap or a twist of pieces, or by a swap of points.
            let orbit = quotient.parts.piece_orbits.choose(random).unwrap();
            let pieces = orbit.pieces().collect_vec();
            let mut images = (0..degree).collect_vec();
            let pairs = match random.random_range(0..4) {
                0 => vec![],
                1 => pieces[0].iter().copied().zip(pieces[pieces.len() - 1].to_vec()).collect(),
                2 => pieces[0].iter().copied().tuple_windows().collect(),
                _ => vec![(random.random_range(0..degree), random.random_range(0..degree))],
            };
            pairs.into_iter().for_each(|(a, b)| images.swap(a, b));
            let spoiler = Perm::from_fn(degree, |point| images[point]);
            let perm = plain.chain().random_element(random).then(&spoiler);
            assert_eq!(quick.contains(&perm), plain.contains(&perm));

            let target = perm.carry(&labels);
            let found = ours.transporter(&target).unwrap();
            assert_eq!(found.is_some(), theirs.transporter(&target).unwrap().is_some());
            assert!(found.iter().all(|it| plain.contains(it) && it.carry(&labels) == target));
            lookalikes += usize::from(found.is_some() && !plain.contains(&perm));
        }
    }
    let counts = [tried, mixed, shadowed, lookalikes];
    assert!(counts.iter().all(|&count| count >= 15), "too few cases: {counts:?}");
}

#[test]
fn giants_give_the_fixed_patterns_that_a_chain_does() {
    let random = &mut random();
    let mut some_fixed = 0;
    for _ in 0..150 {
        let Some([quick, plain]) = both_ways(&puzzle_like(random, 2)) else { continue };
        let labels = some_labels(plain.degree(), random);
        let [ours, theirs] = [&quick, &plain].map(|group| Patterns::new(group, &labels).unwrap());
        // A member that keeps the labels is sure to fix a pattern, and its neighbours may.
        let keeping = Stabiliser::new(plain.chain(), &labels).unwrap();
        for source in [keeping.subgroup(), plain.chain()] {
            let member = source.random_element(random);
            let element = member.power(member.order().to_i64().map_or(1, |order| order / 2));
            if plain.degree() <= 40 {
                let fixed = theirs.count_fixed(&plain, &element).unwrap();
                assert_eq!(ours.count_fixed(&quick, &element).unwrap(), fixed);
                some_fixed += usize::from(fixed > BigUint::ZERO && !element.is_identity());
            }
        }
    }
    assert!(some_fixed >= 20, "too few cases: {some_fixed}");
}

/// It is 5-transitive, and has cycles of 11 and of 23, just outside what Jordan's theorem needs.
#[test]
fn the_mathieu_group_is_no_giant() {
    assert!(both_ways(&mathieu()).is_none());
}

#[test]
fn a_symmetric_group_needs_no_chain() {
    let cycle = Perm::from_fn(3000, |point| (point + 1) % 3000);
    let swap = Perm::from_fn(3000, |point| if point < 2 { 1 - point } else { point });
    let group = Group::new(3000, vec![cycle, swap], Budget::of(1 << 20)).unwrap();
    assert_eq!(group.order(), (1..=3000u32).product());
    assert!(matches!(group.try_chain(), Err(Intractable::Memory(_))));
}

#[test]
fn building_a_chain_can_be_cancelled() {
    struct Impatient;
    impl Progress for Impatient {
        fn cancelled(&self) -> bool {
            true
        }
    }
    let budget = Budget { memory: MEMORY, progress: &Impatient };
    assert!(matches!(Chain::within(24, &mathieu(), budget), Err(Intractable::Cancelled)));
}
