// Long work on the server, with a bar and a button to cancel it.

/** @import { Choice, JobNews, Tasks } from "./types.js" */
import { request } from "./api.js";
import { make } from "./dom.js";

export class Job {
  #box;
  #cancel = () => {};

  /** @param {HTMLElement} box Holds the bar while the job runs. */
  constructor(box) {
    this.#box = box;
    addEventListener("pagehide", () => this.cancel());
  }

  cancel() {
    this.#cancel();
  }

  /**
   * The job's result, or `null` if it is cancelled. Starting one cancels the one before.
   * @template {keyof Tasks} Name
   * @param {Choice} choice
   * @param {Name} task
   * @param {Tasks[Name][0]} details
   * @returns {Promise<Tasks[Name][1] | null>}
   */
  async run(choice, task, details) {
    this.cancel();
    const [stage, bar] = [make("span", {}, ["Working…"]), make("progress", { ariaLabel: "Progress" })];
    const button = make("button", { onclick: () => this.cancel() }, ["Cancel"]);
    const run = { job: 0, isOver: false };
    // The server drops a job that is not asked about, so a failure to say so does no harm.
    const tell = () => run.job > 0 && request("DELETE", `jobs/${run.job}`).catch(() => {});
    const end = () => {
      run.isOver = true;
      [stage, bar, button].forEach((element) => element.remove());
    };
    this.#cancel = () => {
      if (!run.isOver) tell();
      end();
    };
    this.#box.append(stage, bar, button);
    try {
      /** @type {JobNews<Tasks[Name][1]>} */
      let news = await request("POST", "jobs", { ...choice, task, ...details });
      run.job = news.job;
      if (run.isOver && !news.result) tell();
      while (!run.isOver && !news.result) {
        if (news.stage) stage.textContent = news.stage[0].toUpperCase() + news.stage.slice(1);
        if (typeof news.share === "number") bar.value = news.share;
        news = await request("GET", `jobs/${run.job}`);
      }
      return run.isOver ? null : (news.result ?? null);
    } catch (error) {
      if (run.isOver) return null;
      throw error;
    } finally {
      end();
    }
  }
}
