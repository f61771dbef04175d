// What is on show: a position to start from, a sequence, and a place in it.
//
// The place is a real number, which runs toward a whole `target`. Playing, pausing and stepping
// either way only move the target.

/** @import { Choice, Frame, Moment, Timeline } from "./types.js" */
import * as api from "./api.js";

/** Fires `load` when it has a new sequence, and `move` whenever its place changes. */
export class Player extends EventTarget {
  /** @type {Choice} */
  choice = { puzzle: null, set: {} };
  /** The position to start from, as cycles. */
  origin = "";
  sequence = "";
  /** @type {Timeline} */
  timeline = { start: { looks: [], facelets: null, solved: true }, steps: [], cycles: "", inverse: "" };
  place = 0;
  target = 0;
  /** Moves a second. */
  speed = 1;
  #isRunning = false;
  /** After a jump it stays where it is, even in the middle of a move. */
  #isHeld = true;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();

  /**
   * Runs `action` after all that came before it, so that quick key presses keep their order.
   * @template T
   * @param {() => Promise<T>} action
   */
  inTurn(action) {
    const done = this.#queue.then(action);
    this.#queue = done.catch(() => {});
    return done;
  }

  /**
   * Takes a sequence if the whole of it can be played, and otherwise throws and changes nothing.
   * @param {string} origin
   * @param {string} sequence
   * @param {() => number} place Asked once the server has answered.
   */
  async load(origin, sequence, place = () => 0) {
    const timeline = await api.play(this.choice, { cycles: origin, sequence });
    this.adopt(origin, sequence, timeline, place());
  }

  /**
   * @param {string} origin
   * @param {string} sequence
   * @param {Timeline} timeline
   * @param {number} place
   */
  adopt(origin, sequence, timeline, place) {
    Object.assign(this, { origin, sequence, timeline });
    this.dispatchEvent(new Event("load"));
    this.jump(place);
  }

  /**
   * Makes one more move, in place of any that were still to come.
   * @param {string} move
   */
  async turn(move) {
    const kept = this.target;
    await this.load(this.origin, `${this.#movesTo(kept)} ${move}`.trim(), () => Math.min(this.place, kept));
    this.runTo(Infinity);
  }

  /** Pauses, and gives the position as cycles. */
  async settle() {
    this.pause();
    if (this.target === this.timeline.steps.length) return this.timeline.cycles;
    return (await api.play(this.choice, { cycles: this.origin, sequence: this.#movesTo(this.target) })).cycles;
  }

  /** @param {number} count */
  #movesTo(count) {
    return this.timeline.steps.slice(0, count).map((step) => step.move).join(" ");
  }

  /** Stops at the end of the move that is being made. */
  pause() {
    this.runTo(this.target > this.place ? Math.ceil(this.place) : Math.floor(this.place));
  }

  /**
   * Goes to a place at once. It may be in the middle of a move.
   * @param {number} place
   */
  jump(place) {
    this.place = Math.min(Math.max(place, 0), this.timeline.steps.length);
    this.target = Math.round(this.place);
    this.#isHeld = true;
    this.dispatchEvent(new Event("move"));
  }

  get isMoving() {
    return !this.#isHeld && this.place !== this.target;
  }

  /** @param {number} target */
  runTo(target) {
    this.target = Math.min(Math.max(target, 0), this.timeline.steps.length);
    this.#isHeld = false;
    this.dispatchEvent(new Event("move"));
    if (this.#isRunning) return;
    this.#isRunning = true;
    let last = performance.now();
    const advance = () => {
      const now = performance.now();
      // A tab that comes back into sight goes on from where it was.
      const stride = (Math.min(now - last, 200) / 1000) * this.speed;
      const left = this.target - this.place;
      last = now;
      if (this.isMoving) this.place = Math.abs(left) <= stride ? this.target : this.place + Math.sign(left) * stride;
      this.#isRunning = this.isMoving;
      this.dispatchEvent(new Event("move"));
      if (this.#isRunning) requestAnimationFrame(advance);
    };
    requestAnimationFrame(advance);
  }

  /**
   * The last position that was reached.
   * @returns {Frame}
   */
  get frame() {
    return this.timeline.steps[Math.floor(this.place) - 1] ?? this.timeline.start;
  }

  /** @returns {Moment} */
  get moment() {
    const part = this.place % 1;
    const step = part > 0 ? this.timeline.steps[Math.floor(this.place)] : null;
    return { frame: this.frame, step, share: part * part * (3 - 2 * part) };
  }
}
