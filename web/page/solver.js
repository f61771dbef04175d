// The Solve panel.

/** @import { Player } from "./player.js" */
/** @import { Scene, Solution } from "./types.js" */
import { troubleOf } from "./api.js";
import { find, make, onClick, part, showTrouble } from "./dom.js";
import { Job } from "./job.js";

export class Solver {
  #player;
  #metric = find("metric", HTMLSelectElement);
  #job = new Job(part("solve-job"));

  /**
   * @param {Player} player
   * @param {() => Promise<boolean>} ready Loads any moves that have been typed, and says if they are sound.
   */
  constructor(player, ready) {
    this.#player = player;
    onClick("solve", async () => {
      const sequence = player.sequence;
      if (!(await ready())) return;
      // Moves that were typed and never played are meant as the scramble.
      if (player.sequence !== sequence) player.jump(Infinity);
      await this.#solve();
    });
    onClick("play-solution", () => {
      player.jump(0);
      player.runTo(Infinity);
      part("stage").scrollIntoView({ block: "nearest" });
    });
    // The answer, and any that is on its way, is for a position that has gone.
    player.addEventListener("load", () => {
      this.#job.cancel();
      this.#clear();
    });
  }

  /** @param {Scene} scene */
  setScene(scene) {
    this.#metric.replaceChildren(...scene.metrics.map((metric) => new Option(metric, metric)));
  }

  #clear() {
    part("answer").hidden = true;
    showTrouble(part("solve-message"), null);
  }

  async #solve() {
    const player = this.#player;
    this.#clear();
    try {
      const cycles = await player.inTurn(() => player.settle());
      const optimal = find("optimal", HTMLInputElement).checked;
      const found = await this.#job.run(player.choice, "solve", { cycles, optimal, metric: this.#metric.value });
      if (!found) return;
      // A solution that is too long to play is still worth reading.
      await player.inTurn(() => player.load(cycles, found.solution)).finally(() => show(found));
      part("play-solution").hidden = found.solution === "";
    } catch (error) {
      part("play-solution").hidden = true;
      showTrouble(part("solve-message"), troubleOf(error));
    }
  }
}

/** @param {Solution} found */
function show({ solution, length, metric, optimal, phases = [] }) {
  part("solution").textContent = solution || "Already solved";
  part("length").textContent = `${length} ${metric}, ${optimal ? "proven shortest" : "not proven shortest"}`;
  const items = phases.map((phase) => {
    const detours = [phase.turned && ", on another axis", phase.inverse && ", on the inverse"].filter(Boolean);
    const words = make("span", { className: "note" }, [`${phase.length} to ${phase.goal}${detours.join("")}`]);
    return make("li", {}, [make("code", {}, [phase.solution || "(no moves)"]), words]);
  });
  part("phases").replaceChildren(...items);
  part("phases").hidden = items.length === 0;
  part("answer").hidden = false;
}
