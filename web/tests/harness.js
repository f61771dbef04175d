// Starts a server and a browser, for the tests and the benchmark.
//
// PUZZLEC names the program, by default the one that `cargo test` builds. CHROMIUM names the browser,
// by default `chromium` on the path.

/** @import { BrowserContext, Page } from "playwright-core" */
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const TARGET = resolve(fileURLToPath(new URL("../..", import.meta.url)), process.env.CARGO_TARGET_DIR ?? "target");

/** @param {"debug" | "release"} profile */
export const program = (profile) => process.env.PUZZLEC ?? join(TARGET, profile, "puzzlec");

/** The program's tables are kept with those of the Rust tests. */
export const environment = { ...process.env, PUZZLEC_CACHE: join(TARGET, "tmp", "tables") };

/**
 * Runs `puzzlec serve` on a free port.
 * @param {string} executable
 * @param {string[]} args
 */
export async function serve(executable, args) {
  const child = spawn(executable, ["serve", "--port", "0", ...args], {
    env: environment,
    stdio: ["ignore", "pipe", "ignore"],
  });
  for await (const address of createInterface(child.stdout)) return { address, stop: () => child.kill() };
  throw new Error(`${executable} printed no address`);
}

export function launch() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const executablePath = process.env.CHROMIUM ?? folders.map((folder) => join(folder, "chromium")).find(existsSync);
  if (!executablePath) throw new Error("install chromium, or set CHROMIUM to a browser's path");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** @param {Page} page */
export const loaded = (page) => page.locator('body[aria-busy="false"]').waitFor();

/**
 * A new tab on a page that is ready for use.
 * @param {BrowserContext} context
 * @param {string} address
 */
export async function open(context, address) {
  const page = await context.newPage();
  await page.goto(address);
  await loaded(page);
  return page;
}

/**
 * @param {Page} page
 * @param {string} name
 */
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

/**
 * @param {Page} page
 * @param {string} name
 */
export const tab = (page, name) => page.getByRole("tab", { name }).click();
