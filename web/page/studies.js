// The Studies panel. A chart is shown as an image, in which nothing can run.

/** @import { Player } from "./player.js" */
/** @import { Scene } from "./types.js" */
import { troubleOf } from "./api.js";
import { find, make, part, showTrouble } from "./dom.js";
import { Job } from "./job.js";

export class Studies {
  #player;
  #job = new Job(part("study-job"));

  /** @param {Player} player */
  constructor(player) {
    this.#player = player;
  }

  /** @param {Scene} scene */
  setScene({ studies }) {
    this.#job.cancel();
    showTrouble(part("study-message"), null);
    const all = make("button", { className: "primary", onclick: () => this.#run(null) }, [
      studies.length > 1 ? "Run all the quick studies" : "Count by distance from solved",
    ]);
    const each = studies.map((study) => make("button", { onclick: () => this.#run(study) }, [study]));
    part("studies").replaceChildren(all, ...(studies.length > 1 ? each : []));
  }

  /** @param {string | null} study */
  async #run(study) {
    showTrouble(part("study-message"), null);
    const counted = await this.#job
      .run(this.#player.choice, "study", { study })
      .catch((error) => showTrouble(part("study-message"), troubleOf(error)));
    if (!counted) return;
    const chart = find("chart", HTMLImageElement);
    URL.revokeObjectURL(chart.src);
    chart.src = URL.createObjectURL(new Blob([counted.svg], { type: "image/svg+xml" }));
    find("save-chart", HTMLAnchorElement).href = chart.src;
    part("table").textContent = counted.report;
    find("results", HTMLDialogElement).showModal();
  }
}
