// The choice of puzzle and of its parameters, and the watch on a served file.

/** @import { Choice, Scene } from "./types.js" */
import * as api from "./api.js";
import { find, make, part } from "./dom.js";

/** Milliseconds between two looks at whether the served file has been saved. */
const WATCH = 500;

/**
 * Shows a puzzle. `isReload` says that it is a new version of the one on show.
 * @typedef {(choice: Choice, scene: Scene, isReload: boolean) => Promise<void>} Show
 */

/** @param {string} text */
function diagnose(text) {
  Object.assign(part("diagnostics"), { textContent: text, hidden: text === "" });
}

export class Chooser {
  #show;
  #select = find("puzzle", HTMLSelectElement);
  #form = find("parameters", HTMLFormElement);
  /** @type {Choice} */
  #choice = { puzzle: null, set: {} };
  /** @type {Choice | null} */
  #shown = null;
  /** Counts the loads, so that a slow one cannot replace a later one. */
  #loads = 0;

  /** @param {Show} show */
  constructor(show) {
    this.#show = show;
    this.#select.addEventListener("change", () => this.#load({ puzzle: this.#select.value || null, set: {} }));
    this.#form.addEventListener("submit", (event) => event.preventDefault());
    this.#form.addEventListener("change", ({ target }) => {
      if (!(target instanceof HTMLInputElement)) return;
      this.#load({ ...this.#choice, set: { ...this.#choice.set, [target.name]: target.value.trim() } });
    });
  }

  async start() {
    // The version is read first, so that no save can fall between the two.
    const { served, version } = await api.status();
    const [{ definitions }] = await Promise.all([api.list(), this.#load(this.#choice)]);
    const options = definitions.map(({ name, summary }) => {
      const isServed = version === null && name === served;
      return Object.assign(new Option(name, isServed ? "" : name, isServed, isServed), { title: summary });
    });
    const own = options.some((option) => option.value === "") ? [] : [new Option(served, "", true, true)];
    this.#select.replaceChildren(...own, make("optgroup", { label: "Shipped" }, options));
    if (version !== null) this.#watch(version);
  }

  /** @param {number | null} seen `null` after the server has failed to answer. */
  #watch(seen) {
    setTimeout(async () => {
      const status = await api.status().catch((error) => diagnose(api.troubleOf(error).report));
      const isStale = status && status.version !== seen && (seen === null || this.#choice.puzzle === null);
      if (isStale) await this.#load(this.#choice);
      this.#watch(status?.version ?? null);
    }, WATCH);
  }

  /**
   * If it has mistakes, they are shown over the last puzzle that had none.
   * @param {Choice} choice
   */
  async #load(choice) {
    const load = ++this.#loads;
    this.#choice = choice;
    document.body.ariaBusy = "true";
    try {
      const scene = await api.scene(choice);
      if (load !== this.#loads) return;
      await this.#show(choice, scene, choice === this.#shown);
      this.#shown = choice;
      this.#list(scene);
      diagnose("");
    } catch (error) {
      if (load === this.#loads) diagnose(api.troubleOf(error).report);
    } finally {
      if (load === this.#loads) document.body.ariaBusy = "false";
    }
  }

  /** @param {Scene} scene */
  #list({ parameters }) {
    const focused = this.#form.querySelector(":focus")?.getAttribute("name");
    const inputs = parameters.map(({ name, value }) => make("input", { name, value, size: Math.max(value.length, 2) }));
    this.#form.replaceChildren(...inputs.map((input) => make("label", {}, [input.name, input])));
    inputs.find((input) => input.name === focused)?.focus();
  }
}
