// The page in headless Chromium. What is on screen is judged by the canvas's own pixels.

/** @import { Page } from "playwright-core" */
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { launch, loaded, open, press, program, serve, tab } from "./harness.js";

const SOLVED = [..."URFDLB"].map((face) => face.repeat(9)).join("");
/** The superflip: every edge is flipped in its place. It needs 20 turns. */
const SUPERFLIP = "UBULURUFURURFRBRDRFUFLFRFDFDFDLDRDBDLULBLFLDLBUBRBLBDB";
/** After `R`, written out face by face. */
const AFTER_R = "UUFUUFUUFRRRRRRRRRFFDFFDFFDDDBDDBDDBLLLLLLLLLUBBUBBUBB";

const server = await serve(program("debug"), []);
const browser = await launch().catch((error) => {
  server.stop();
  throw error;
});
const context = await browser.newContext({ viewport: { width: 1000, height: 700 } });
await context.grantPermissions(["clipboard-read", "clipboard-write"]);
/** @type {unknown[]} */
const faults = [];
context.on("weberror", (error) => faults.push(error.error()));
context.on("request", (request) => /^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url()) || faults.push(request.url()));

afterEach(async () => {
  await Promise.all(context.pages().map((page) => page.close()));
  assert.deepEqual(faults.splice(0), [], "the page threw, or used the network");
});
after(async () => {
  server.stop();
  await browser.close();
});

/** @param {string} [puzzle] */
async function visit(puzzle) {
  const page = await open(context, server.address);
  await page.locator("#speed").fill("4");
  if (puzzle) await page.getByLabel("Puzzle", { exact: true }).selectOption(puzzle);
  await loaded(page);
  return page;
}

/**
 * The colour of every sixth pixel of the canvas, both ways.
 * @param {Page} page
 * @returns {Promise<number[][]>}
 */
async function pixels(page) {
  const text = await page.locator("canvas").evaluate((/** @type {HTMLCanvasElement} */ canvas) => {
    const { width, height } = canvas;
    const data = canvas.getContext("2d")?.getImageData(0, 0, width, height).data ?? [];
    const found = [];
    for (let y = 0; y < height; y += 6) {
      for (let x = 0; x < width; x += 6) {
        const at = 4 * (y * width + x);
        if (data[at + 3] > 0) found.push([x, y, data[at], data[at + 1], data[at + 2]]);
      }
    }
    // Playwright carries one string much faster than many arrays.
    return JSON.stringify(found);
  });
  return JSON.parse(text);
}

/**
 * The share of the puzzle that looks different in two pictures.
 * @param {number[][]} first
 * @param {number[][]} second
 */
function difference(first, second) {
  const colours = new Map(second.map(([x, y, ...colour]) => [`${x} ${y}`, colour]));
  const differing = first.filter(([x, y, ...colour]) => {
    const other = colours.get(`${x} ${y}`);
    return !other || colour.some((channel, index) => Math.abs(channel - other[index]) > 40);
  });
  assert.ok(first.length > 300, "nothing is drawn");
  const places = new Set(first.map(([x, y]) => `${x} ${y}`));
  const added = second.filter(([x, y]) => !places.has(`${x} ${y}`));
  return (differing.length + added.length) / first.length;
}

/**
 * The colours that cover a part of the picture, each with the middle of where it is.
 * @param {number[][]} picture
 */
function colourRegions(picture) {
  /** @type {Map<string, number[][]>} */
  const regions = new Map();
  for (const pixel of picture.filter(([, , ...colour]) => Math.max(...colour) > 100)) {
    const name = pixel.slice(2).join();
    regions.set(name, [...(regions.get(name) ?? []), pixel]);
  }
  const large = [...regions.values()].filter((region) => region.length > picture.length / 100);
  return large.map((region) => {
    const [x, y, red, green, blue] = region[0].map((_, at) => region.reduce((sum, it) => sum + it[at], 0) / region.length);
    return { x, y, red, green, blue };
  });
}

/** @type {(page: Page, selector: string, text: string | RegExp) => Promise<void>} */
const shows = (page, selector, hasText) => page.locator(selector, { hasText }).waitFor();

/** @type {(page: Page, made: number, all: number) => Promise<void>} */
async function rests(page, made, all) {
  await shows(page, "#count", new RegExp(`^${made} / ${all}$`));
  await shows(page, "#play", "Play");
}

/** @type {(page: Page, moves: string) => Promise<void>} */
async function type(page, moves) {
  await page.locator("#moves").fill(moves);
  await page.locator("#moves").press("Enter");
}

/** @type {(page: Page, facelets: string) => Promise<void>} */
async function paste(page, facelets) {
  await tab(page, "Enter");
  await page.locator("#entered").fill(facelets);
  await press(page, "Use this position");
}

/** @param {Page} page */
const facelets = (page) => page.locator("#facelets").inputValue();

/** @type {(count: number, within: number) => Promise<void>} */
async function jobsBecome(count, within) {
  const end = Date.now() + within;
  while ((await (await fetch(`${server.address}api/status`)).json()).jobs !== count) {
    assert.ok(Date.now() < end, `there are not ${count} jobs`);
    await sleep(50);
  }
}

test("a pasted cube is solved and played back, and is then solved on screen", async () => {
  const page = await visit();
  const solved = await pixels(page);
  const [top, ...sides] = colourRegions(solved).toSorted((a, b) => a.y - b.y);
  const [front, right, ...others] = sides.toSorted((a, b) => a.x - b.x);
  assert.ok(Math.min(top.red, top.green, top.blue) > 220, "white is on top");
  assert.ok(front.green > 2 * Math.max(front.red, front.blue), "green is in front");
  assert.ok(right.red > 3 * right.green && others.length === 0, "red is on the right");

  await paste(page, ` ${SUPERFLIP.toLowerCase()}\n`);
  await press(page, "Solve");
  await page.locator("#answer").waitFor({ timeout: 120_000 });
  assert.ok(colourRegions(await pixels(page)).length > 5, "it is still scrambled");
  const length = (await page.locator("#solution").innerText()).split(" ").length;
  assert.ok(length >= 20);
  assert.match(await page.locator("#length").innerText(), new RegExp(`^${length} htm`));
  assert.equal(await page.locator("#phases li").count(), 2);

  await press(page, "Play the solution");
  await rests(page, length, length);
  assert.equal(difference(await pixels(page), solved), 0);
  assert.equal(await facelets(page), SOLVED);
  await shows(page, "#solved", "Solved");
});

test("a bad token is marked, and nothing is played", async () => {
  const page = await visit();
  const before = await pixels(page);
  await type(page, "R U’ Q2 F");
  await shows(page, "#moves-message mark", /^Q2?$/);
  await press(page, "Step forward");
  await page.locator("#moves").press("Enter");
  await sleep(200);
  await rests(page, 0, 0);
  assert.equal(difference(await pixels(page), before), 0);
});

test("a twisted corner is named and marked, and painting mends it", async () => {
  const page = await visit();
  // The stickers of UFR, each moved on by one.
  await paste(page, [...SOLVED].with(8, "F").with(9, "U").with(20, "R").join(""));
  await shows(page, "#enter-message", "the corner at UFR is twisted");
  assert.equal(await page.locator('#net .fault[data-slot="UFR"]').count(), 3);
  assert.equal(await page.locator("#net .fault").count(), 3);

  await page.getByRole("radio", { name: "F" }).check();
  await press(page, "UFR on F: R");
  await press(page, "Use this position");
  await shows(page, "#enter-message", "F occurs 10 times");
  await page.getByRole("button", { name: "UFR on U: F" }).focus();
  await page.keyboard.type("ur");
  assert.equal(await page.locator("#entered").inputValue(), SOLVED);
  await press(page, "Use this position");
  await page.locator("#solve:focus").waitFor();
});

test("a PNG has the size that was asked for", async () => {
  const page = await visit();
  for (const size of ["1024x1024", "3840x2160"]) {
    await page.getByLabel("Size of the PNG").selectOption(size);
    const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Save PNG")]);
    const png = readFileSync(await download.path());
    assert.equal(png.toString("latin1", 1, 4), "PNG");
    assert.equal(`${png.readUInt32BE(16)}x${png.readUInt32BE(20)}`, size);
  }
});

// The end of an animation is the old colours, turned in space. The position after it is the
// definition's permutation of the colours. They agree only if the right layers turn by the right angle.
for (const [puzzle, moves, order] of /** @type {const} */ ([
  ["megaminx", "R U' F2 L D++ y BR", "U5"],
  ["skewb", "R U' L B' x R", "R R R"],
  ["pyraminx", "R U' L B'", "U U U"],
  ["", "R M' Uw2 x S d'", "(R U R' U')6"],
])) {
  test(`the moves of ${puzzle || "333"} turn just what they move`, async () => {
    const page = await visit(puzzle);
    const [solved, count] = [await pixels(page), moves.split(" ").length];
    await page.locator("#moves").fill(moves);
    await press(page, "Go to the end");
    await rests(page, count, count);
    const at = (/** @type {number} */ place) => page.locator("#scrub").fill(String(place)).then(() => pixels(page));
    for (let made = 1; made <= count; made++) {
      const [midway, nearly, done] = [await at(made - 0.5), await at(made - 0.001), await at(made)];
      assert.ok(difference(nearly, done) < 0.01, `move ${made} ends where it should`);
      assert.ok(difference(midway, done) > 0.03, `move ${made} is seen to turn`);
    }
    assert.ok(difference(await pixels(page), solved) > 0.3);
    await page.locator("#moves").fill(order);
    await press(page, "Go to the end");
    await shows(page, "#solved", "Solved");
    assert.equal(difference(await pixels(page), solved), 0);
  });
}

test("keys and buttons turn, step, invert, scramble and reset", async () => {
  const page = await visit();
  await page.keyboard.press("r");
  await page.keyboard.press("Shift+U");
  await press(page, "M");
  await rests(page, 3, 3);
  assert.equal(await page.locator("#moves").inputValue(), "R U' M");
  await page.keyboard.press("ArrowLeft");
  await rests(page, 2, 3);
  await press(page, "Step back");
  await rests(page, 1, 3);
  await press(page, "Copy");
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), AFTER_R);

  await press(page, "Go to the end");
  await press(page, "Inverse");
  await rests(page, 0, 3);
  assert.equal(await page.locator("#moves").inputValue(), "M' U R'");
  await page.locator("#speed").fill("0");
  // It is paused from inside the page, so that the first move is still being made.
  await page.locator("#play").evaluate(async (/** @type {HTMLElement} */ button) => {
    button.click();
    while (document.getElementById("count")?.textContent !== "1 / 3") await new Promise(requestAnimationFrame);
    button.click();
  });
  await page.locator("#speed").fill("4");
  await rests(page, 1, 3);
  await press(page, "Play");
  await shows(page, "#solved", "Solved");

  await press(page, "Scramble");
  await page.locator("#solved").waitFor({ state: "hidden", timeout: 120_000 });
  await press(page, "Reset");
  await rests(page, 0, 0);
  assert.equal(await facelets(page), SOLVED);
});

test("dragging looks around, and Fit view goes back", async () => {
  const page = await visit();
  const home = await pixels(page);
  await page.mouse.move(300, 300);
  await page.mouse.down();
  await page.mouse.move(150, 200);
  await page.mouse.up();
  assert.ok(difference(await pixels(page), home) > 0.5);
  await press(page, "Fit view");
  assert.equal(difference(await pixels(page), home), 0);
});

test("a long solve ends when it is cancelled, and when its tab is closed", async () => {
  const page = await visit("megaminx");
  await press(page, "Scramble");
  await shows(page, "#moves-message", "random turns");
  await tab(page, "Solve");
  await page.getByLabel("Optimal").check();
  for (const end of [() => press(page, "Cancel"), () => page.close()]) {
    await press(page, "Solve");
    await page.getByRole("progressbar").waitFor();
    await jobsBecome(1, 30_000);
    await end();
    await jobsBecome(0, 30_000);
  }
});

test("a puzzle with no solid is a diagram, whose moves may be blocked", async () => {
  const page = await visit("sliding");
  const solved = await pixels(page);
  await type(page, "L");
  await shows(page, "#moves-message", "L is blocked");
  await type(page, "R D");
  await rests(page, 2, 2);
  assert.ok(difference(await pixels(page), solved) > 0.1);
  await tab(page, "Solve");
  await press(page, "Solve");
  await shows(page, "#solution", /^U L$/);

  await page.getByLabel("height").fill("2");
  await page.keyboard.press("Enter");
  await shows(page, "#name", "3x2");
  await tab(page, "Studies");
  await press(page, "Count by distance from solved");
  // 6!/2 positions.
  await shows(page, "#table", /Positions +360/);
  await page.locator("#chart").evaluate((/** @type {HTMLImageElement} */ image) => image.decode());
});

test("a saved file is reloaded, its mistakes are shown, and its names stay text", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "puzzlec-"));
  const [file, title] = [join(folder, "beads.puz"), "<img src=x><b>Beads</b>"];
  writeFileSync(file, "orbit beads { a b c }\nmove A { (a b c) }\n");
  const own = await serve(program("debug"), [file]);
  t.after(() => {
    own.stop();
    rmSync(folder, { recursive: true });
  });
  const page = await open(context, own.address);
  await type(page, "A A");
  await rests(page, 2, 2);

  writeFileSync(file, `puzzle "${title}" orbit beads { a b c }\nmove A { (a <i>) }\n`);
  await shows(page, "#diagnostics", "move A { (a <i>) }");
  writeFileSync(file, `puzzle "${title}"\norbit beads { a b c }\nmove A { (a b) }\n`);
  await shows(page, "#name", title);
  await shows(page, "#solved", "Solved");
  await page.locator("#diagnostics").waitFor({ state: "hidden" });
  await rests(page, 2, 2);
  assert.equal(await page.locator('b, i, img[src="x"]').count(), 0);
});

test("every panel fits a phone's width", async () => {
  const page = await visit("megaminx");
  await page.setViewportSize({ width: 340, height: 700 });
  await type(page, "(R U)30");
  for (const name of ["Turn", "Enter", "Solve", "Studies"]) {
    await tab(page, name);
    assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= 340, name);
  }
});
