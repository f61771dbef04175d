// The Turn panel: typed moves, buttons for each move, scrambles and the facelets.

/** @import { Player } from "./player.js" */
/** @import { Button, Scene, Trouble } from "./types.js" */
import { troubleOf } from "./api.js";
import { find, make, onClick, part, showTrouble } from "./dom.js";
import { Job } from "./job.js";
import { selectTab } from "./tabs.js";

/** Characters that are quoted on each side of a mistake. */
const CONTEXT = 14;

export class Moves {
  #player;
  field = find("moves", HTMLTextAreaElement);
  #message = part("moves-message");
  #job = new Job(part("scramble-job"));
  /** @type {Button[]} */
  #buttons = [];

  /** @param {Player} player */
  constructor(player) {
    this.#player = player;
    const facelets = find("facelets", HTMLInputElement);
    player.addEventListener("load", () => {
      this.field.value = player.sequence;
      this.#complain(null);
    });
    player.addEventListener("move", () => {
      facelets.value = player.frame.facelets ?? "";
      part("current").hidden = player.frame.facelets === null;
      part("copy").textContent = "Copy";
    });
    onClick("copy", async () => {
      facelets.select();
      const copied = navigator.clipboard.writeText(facelets.value);
      part("copy").textContent = await copied.then(() => "Copied", () => "Press Ctrl+C");
    });
    onClick("reset", () => this.#attempt(() => player.load("", "")));
    onClick("scramble", () => this.#scramble());
    onClick("inverse", () =>
      this.#attempt(async () => {
        await this.#loadTyped();
        await player.load(await player.settle(), player.timeline.inverse);
      }),
    );
  }

  /** @param {Scene} scene */
  setScene(scene) {
    this.#job.cancel();
    const { turns, others, rotations } = scene.buttons;
    this.#buttons = [...turns, ...others, ...rotations];
    const example = turns.slice(0, 3).map((button, index) => (index === 2 ? button.inverse : button.move));
    this.field.placeholder = `Type moves such as ${example.join(" ")} and press Enter`;
    /** @type {(title: string, buttons: Button[]) => HTMLElement[]} */
    const group = (title, buttons) => {
      const grid = make("div", { className: "moves" }, buttons.map((button) => this.#pair(button)));
      const longest = Math.max(0, ...buttons.map((button) => button.inverse.length));
      grid.style.setProperty("--width", `min(100%, ${Math.max(104, 18 * longest + 14)}px)`);
      return buttons.length > 0 ? [make("h3", {}, [title]), grid] : [];
    };
    part("buttons").replaceChildren(...group("Turns", turns), ...group("More moves", others), ...group("Rotations", rotations));
  }

  /** @param {Button} button */
  #pair({ move, inverse }) {
    const buttons = [...new Set([move, inverse])].map((text) => make("button", { onclick: () => this.#turn(text) }, [text]));
    return make("span", { className: "joined" }, buttons);
  }

  /**
   * Makes the move that a key stands for, if there is one: `R` or `R2` for r, and `x` for x.
   * @param {string} key
   * @param {boolean} isReversed
   */
  press(key, isReversed) {
    const names = [key.toUpperCase(), `${key.toUpperCase()}2`, key.toLowerCase(), `${key.toLowerCase()}2`];
    const [button] = names.flatMap((name) => this.#buttons.filter((it) => it.name === name || it.move === name));
    if (button) this.#turn(isReversed ? button.inverse : button.move);
    return button !== undefined;
  }

  /** Loads the moves that have been typed, and says whether they can be played. */
  ready() {
    return this.#attempt(() => this.#loadTyped());
  }

  async #loadTyped(place = 0) {
    const player = this.#player;
    if (this.field.value !== player.sequence) await player.load(player.origin, this.field.value, () => place);
  }

  /** @param {string} move */
  #turn(move) {
    return this.#attempt(async () => {
      await this.#loadTyped(Infinity);
      await this.#player.turn(move);
    });
  }

  async #scramble() {
    const player = this.#player;
    const drawn = await this.#job.run(player.choice, "scramble", {}).catch((error) => this.#complain(troubleOf(error)));
    if (!drawn || !(await this.#attempt(() => player.load("", drawn.scramble, () => Infinity)))) return;
    if (!drawn.uniform) this.#message.textContent = "These are random turns, so some positions are likelier than others.";
  }

  /** @param {() => Promise<void>} action */
  async #attempt(action) {
    try {
      await this.#player.inTurn(action);
      return true;
    } catch (error) {
      this.#player.pause();
      this.#complain(troubleOf(error));
      selectTab("play");
      return false;
    }
  }

  /** @param {Trouble | null} trouble */
  #complain(trouble) {
    const [text, spans] = [this.field.value, trouble?.spans ?? []];
    const quote = (/** @type {[number, number]} */ [start, end]) =>
      make("samp", {}, [
        (start > CONTEXT ? "…" : "") + text.slice(Math.max(start - CONTEXT, 0), start),
        make("mark", {}, [text.slice(start, Math.min(end, start + 4 * CONTEXT)) || "\u00a0"]),
        text.slice(end, end + CONTEXT) + (end + CONTEXT < text.length ? "…" : ""),
      ]);
    showTrouble(this.#message, trouble, spans.slice(0, 1).map(quote));
    this.field.ariaInvalid = String(spans.length > 0);
    if (spans.length > 0) this.field.setSelectionRange(...spans[0]);
  }
}
