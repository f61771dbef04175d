// The notation of the shipped puzzles, against cubing.js, which Twizzle is made with.
//
// The two number their pieces differently. So sequences are compared by their orders, which depend on how every move
// lies to every other, and what puzzlec writes is played in cubing.js.

/** @import { KPuzzle } from "cubing/kpuzzle" */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { KPattern } from "cubing/kpuzzle";
import { puzzles } from "cubing/puzzles";
import { environment, program } from "./harness.js";

/**
 * @typedef {object} Pair
 * @property {string} here The shipped definition.
 * @property {string} there The puzzle in cubing.js.
 * @property {string} moves Names that take an amount.
 * @property {string} rotations Enough to hold it in every way.
 * @property {string} scramble As cubing.js prints one for the event.
 * @property {string} [short] A position to solve, where the scramble would take long.
 * @property {string} [others] Turns that take no further amount.
 * @property {RegExp} [orbits] Those of cubing.js that can be seen.
 */

const CUBE = "U D F B R L x y z Rv Dv";
const BIG = `${CUBE} Uw Rw Fw Lw d b 2R 2D 2F 3Rw 2-3Uw m e s`;
const OUTER = "U F R L Dw Bw Rw 3Rw 3Uw 3Fw x y";
const MINX = "U F R BR BL L FR DR B DL FL D Uv Fv Rv Lv BRv BLv Dv Bv FRv DRv DLv FLv";
const OCTAHEDRON = "U F R L D B BL BR Uv Fv Rv Lv";
const TETRAHEDRON = "U L R B u l r b D F BL BR Uv Lv Rv Bv y";
const PINS = "UR DR DL UL U R D L ULw URw DLw DRw MUL MUR MDL MDR".split(" ");

/** @type {Pair[]} */
const PAIRS = [
  { here: "222", there: "2x2x2", moves: CUBE, rotations: "x y", scramble: "L U2 L' F' R2 U' F L F' R2 U'" },
  {
    here: "333",
    there: "3x3x3",
    moves: `${CUBE} M E S u d f b r l Uw Rw 2U 2D 2F 2B 2R 2L`,
    rotations: "x y",
    scramble: "F U2 R2 F2 L2 D2 F' U B2 F L R D' Rw2 Dw",
  },
  {
    here: "444",
    there: "4x4x4",
    moves: BIG,
    rotations: "x y",
    scramble: "B' U2 R B L D' F2 Rw2 Uw2 L B Rw2 F' U2 L B L' Fw2 Uw B F' R2 F D Rw Uw' Rw2 R2 Fw' L Uw2 y",
    short: "Rw U2 2F'",
  },
  {
    here: "555",
    there: "5x5x5",
    moves: `${BIG} M E S`,
    rotations: "x y",
    scramble: "F U' F Dw' Rw F2 Rw2 Fw2 Bw R' B2 R2 Uw' Lw2 F Lw' Bw' Dw' Lw2 Fw' D Bw' 3Rw2 3Uw",
    short: "Dw' m",
  },
  {
    here: "666",
    there: "6x6x6",
    moves: OUTER,
    rotations: "x y",
    scramble: "Lw Bw' 3Rw 3Uw2 R2 Dw' R2 3Rw B2 Lw2 R' Uw' R Uw' L' Lw' R' D' U Bw2 Rw2 3Uw' F Uw' 3Rw2",
    short: "3Rw Uw'",
  },
  {
    here: "777",
    there: "7x7x7",
    moves: OUTER,
    rotations: "x y",
    scramble: "3Rw2 3Uw2 3Dw' Rw D R' 3Bw L R Fw' L' 3Lw' Fw U' R2 3Rw2 3Bw2 Lw' D' U' 3Dw' R Fw'",
    short: "3Bw Lw'",
  },
  {
    here: "clock",
    there: "clock",
    moves: "z",
    others: [...PINS, ...PINS.map((pins) => `B${pins}`), "ALL", "F", "B"]
      .map((pins, at) => `${pins}${1 + (at % 5)}${"+-"[at % 2]}`)
      .join(" ")
      .concat(" y2 x2"),
    rotations: "y2 z",
    scramble: "UR5- DR4- DL1+ UL0+ U3+ R3- D3- L4+ ALL4+ y2 U5+ R6+ D3+ L3+ ALL1-",
    short: "y2 UL1+ y2 BDR2- U3+ BL1+",
    orbits: /DIALS/,
  },
  {
    here: "megaminx",
    there: "megaminx",
    moves: `${MINX} y`,
    others: "R++ R-- D++ D-- x2 x2'",
    rotations: "Uv Fv",
    scramble: "R-- D++ R-- D-- R++ D++ R++ D-- R-- D++ U\nR-- D++ R-- D-- R-- D++ R-- D++ R++ D++ U'",
    short: "R++ D-- U'",
  },
  {
    here: "kilominx",
    there: "kilominx",
    moves: `${MINX} y`,
    others: "R++ R-- D++ D-- x2",
    rotations: "Uv Fv",
    scramble: "F2' L U' BR2' BL L F' x2 BR R2' F2' U2' R2 L2' BL2 BR' U2 F' R2' U' F U2' R U2' F2' U R2 U2'",
    short: "F2' x2 BR R++",
    orbits: /CORNERS/,
  },
  {
    here: "gigaminx",
    there: "gigaminx",
    moves: `${MINX} u f r br bl l fr dr b dl fl d 2U 2DR`,
    rotations: "Uv Fv",
    scramble: "u R2' br2 F dl' 2U l2' FR",
    short: "br2 u'",
  },
  { here: "pyraminx", there: "pyraminx", moves: TETRAHEDRON, rotations: "Uv Lv", scramble: "U B R B U L' B U u' l r' b'" },
  {
    here: "master_tetraminx",
    there: "master_tetraminx",
    moves: `${TETRAHEDRON} d f bl br`,
    rotations: "Uv Lv",
    scramble: "u' r L' r U R' b' L r' U' B l u l' b u r' b' l'",
    short: "U B l u",
  },
  {
    here: "skewb",
    there: "skewb",
    moves: "U L R B F D UL UR x y z Uv Lv Rv Bv Fv Dv ULv URv",
    rotations: "x y",
    scramble: "U L U B U B U L' R' L' B'",
  },
  {
    here: "square1",
    there: "square1",
    moves: "",
    rotations: "",
    scramble: "(4, 3) / (-4, 5) / (-2, 1) / (3, 0) / (-3, 0) / (0, -3) / (-4, 0) / (0, 3) / (0, 2) / (-5, 0) / (-1, 2) / (-6, 0)",
    short: "(4, 3) / (-4, 5) / (-2, 1)",
  },
  {
    here: "fto",
    there: "fto",
    moves: `${OCTAHEDRON} T u br 2U 2F`,
    rotations: "T Uv",
    scramble: "R' D B' R' D R B BR' D BR' R D' R BR R B BR' B R F BL F' D' U' R D'",
    short: "R' BR F BL",
  },
  { here: "baby_fto", there: "baby_fto", moves: OCTAHEDRON, rotations: "Uv Fv", scramble: "L U' F BR R' BR' F' U' L' U'" },
  {
    here: "redi",
    there: "redi_cube",
    moves: "U L R B F D UL UR x y z",
    rotations: "x y",
    scramble: "B R UR' F' B' R' D R' F' UL UR' U UR' F' UL' F' UL'",
    short: "L UL' F' UR' D'",
  },
];

/** @param {string[]} args */
function ask(...args) {
  const all = [...args, "--format", "json"];
  return JSON.parse(execFileSync(program("debug"), all, { env: environment, encoding: "utf8", stdio: "pipe" }));
}

/** @param {string} text */
const words = (text) => text.split(" ").filter(Boolean);

/**
 * What can be seen of a pattern. A centre does not show its twist.
 * @param {KPattern} pattern
 * @param {RegExp} orbits
 */
const look = (pattern, orbits = /./) =>
  Object.entries(pattern.patternData)
    .filter(([name]) => orbits.test(name))
    .map(([name, { pieces, orientation }]) => `${pieces} ${name.startsWith("CENTERS") ? "" : orientation}`)
    .join();

/**
 * The look of the solved puzzle in each grip.
 * @param {KPuzzle} puzzle
 * @param {Pair} pair
 */
function grips(puzzle, { rotations, orbits }, solved = puzzle.defaultPattern()) {
  const found = new Map([[look(solved, orbits), solved]]);
  for (const pattern of found.values()) {
    for (const next of words(rotations).map((rotation) => pattern.applyAlg(rotation))) {
      if (!found.has(look(next, orbits))) found.set(look(next, orbits), next);
    }
  }
  return found;
}

/** @param {number} number */
function primeFactors(number) {
  const found = [];
  for (let rest = number, prime = 2; rest > 1; prime++) {
    if (rest % prime === 0) found.push(prime);
    while (rest % prime === 0) rest /= prime;
  }
  return found;
}

/**
 * Sequences that each have every name once, in different orders.
 * @param {Pair} pair
 */
function mixtures({ moves, others = "" }) {
  let seed = 1;
  const random = () => (seed = (seed * 48_271) % 2_147_483_647);
  const mixture = () =>
    [...words(moves).map((name) => name + ["", "'", "2"][random() % 3]), ...words(others)]
      .map((turn) => ({ turn, rank: random() }))
      .toSorted((a, b) => a.rank - b.rank)
      .map(({ turn }) => turn)
      .join(" ");
  return moves ? [mixture(), mixture()] : [];
}

for (const pair of PAIRS) {
  test(`${pair.here} has the notation of cubing.js`, async () => {
    const puzzle = await puzzles[pair.there].kpuzzle();
    const after = (/** @type {string} */ moves) => look(puzzle.defaultPattern().applyAlg(moves), pair.orbits);
    for (const sequence of [pair.scramble, ...mixtures(pair)]) {
      const { order, inverse, simplified } = ask("apply", pair.here, sequence);
      // A Square-1 is blocked when a scramble is repeated.
      if (pair.moves) {
        const times = Number(order);
        assert.equal(after(`(${sequence})${times}`), after(""), sequence);
        for (const prime of primeFactors(times)) assert.notEqual(after(`(${sequence})${times / prime}`), after(""), sequence);
      }
      // Rotations and inner layers are written by names that cubing.js may lack.
      if (sequence === pair.scramble) {
        assert.equal(after(`${sequence} ${inverse}`), after(""), inverse);
        assert.equal(after(simplified), after(sequence), simplified);
      }
    }
    const scramble = pair.short ?? pair.scramble;
    const { solution } = ask("solve", pair.here, scramble);
    assert.ok(grips(puzzle, pair).has(after(`${scramble} ${solution}`)), solution);
  });
}

/** The definitions with styles of scramble. Their other styles only add moves that the pairs above have. */
const STYLED = "222 333 444 555 666 777 clock megaminx kilominx pyraminx master_tetraminx skewb square1 fto";

for (const pair of PAIRS.filter(({ here }) => words(STYLED).includes(here))) {
  test(`cubing.js reads a competition scramble of ${pair.here}`, async () => {
    const puzzle = await puzzles[pair.there].kpuzzle();
    const after = (/** @type {string} */ moves) => look(puzzle.defaultPattern().applyAlg(moves), pair.orbits);
    const [scramble] = ask("scramble", pair.here, "--seed", "1").scrambles;
    assert.ok(!grips(puzzle, pair).has(after(scramble)), scramble);
    assert.equal(after(`${scramble} ${ask("apply", pair.here, scramble).inverse}`), after(""), scramble);
  });
}

/**
 * The solved puzzle, with one number for the centres of each colour.
 * @param {Pair} pair
 */
async function coloured({ there }) {
  const puzzle = await puzzles[there].kpuzzle();
  const data = structuredClone(puzzle.defaultPattern().patternData);
  const stickers = /x\dx|fto/.test(there) ? ((await puzzles[there].pg?.())?.get3d().stickers ?? []) : [];
  for (const { orbit, ord, color } of stickers.filter((it) => it.orbit.startsWith("CENTERS"))) {
    data[orbit].pieces[ord] = stickers.find((it) => it.orbit === orbit && it.color === color)?.ord ?? ord;
  }
  return new KPattern(puzzle, data);
}

// The benchmark of the WCA puzzles leaves its solutions in a folder, which SOLUTIONS may name.
for (const pair of PAIRS) {
  const file = join(process.env.SOLUTIONS ?? "", `${pair.there}.tsv`);
  if (!process.env.SOLUTIONS || !existsSync(file)) continue;
  test(`the benchmark's solutions of ${pair.there} work in cubing.js`, async () => {
    const start = await coloured(pair);
    const solved = grips(start.kpuzzle, pair, start);
    const written = readFileSync(file, "utf8").trim();
    // cubing.js has no Master Pyraminx, and writes the wide turns of its Master Tetraminx as small letters.
    const lines = pair.there === "master_tetraminx" ? written.replaceAll(/.w/g, (it) => it[0].toLowerCase()) : written;
    for (const [scramble, solution] of lines.split("\n").map((line) => line.split("\t"))) {
      assert.ok(solved.has(look(start.applyAlg(scramble).applyAlg(solution), pair.orbits)), solution);
    }
  });
}
