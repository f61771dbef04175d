// The Enter panel: a position is painted or pasted, and the server says whether it is possible.

/** @import { Player } from "./player.js" */
/** @import { Scene, Trouble } from "./types.js" */
import * as api from "./api.js";
import { find, make, onClick, onEnter, part, showTrouble } from "./dom.js";
import { Net } from "./net.js";
import { lightness } from "./pen.js";
import { selectTab } from "./tabs.js";

const UNKNOWN = "?";

export class Painter {
  #player;
  #field = find("entered", HTMLTextAreaElement);
  #net = new Net((facelet, key) => this.#paint(facelet, key));
  /** @type {Scene | null} */
  #scene = null;
  /** @type {string[]} */
  #faces = [];
  #brush = UNKNOWN;
  /** Until it is edited, the net follows the puzzle on show. */
  #isEdited = false;

  /** @param {Player} player */
  constructor(player) {
    this.#player = player;
    player.addEventListener("move", () => this.#isEdited || player.isMoving || this.#follow());
    this.#field.addEventListener("input", () => (this.#isEdited = true));
    this.#field.addEventListener("focus", () => this.#isEdited || this.#field.select());
    onEnter(this.#field, () => this.#use());
    onClick("use", () => this.#use());
    onClick("revert", () => this.#follow());
    onClick("clear", () => this.#clear());
  }

  /** @param {Scene} scene */
  setScene(scene) {
    this.#scene = scene;
    this.#isEdited = false;
    part("painter").hidden = !scene.paint;
    part("no-paint").hidden = Boolean(scene.paint);
    this.#net.setScene(scene);
    const faces = (scene.paint?.colours ?? []).map((colour) => colour.face);
    this.#brush = faces[0] ?? UNKNOWN;
    const swatch = (/** @type {string} */ face) => {
      const onchange = () => (this.#brush = face);
      const input = make("input", { type: "radio", name: "brush", checked: face === this.#brush, onchange });
      const isDark = lightness(this.#fill(face)) < 0.43;
      const label = make("label", { className: isDark ? "dark" : "" }, [input, face]);
      label.style.background = this.#fill(face);
      return label;
    };
    part("palette").replaceChildren(...faces.map(swatch));
  }

  /** @param {string} face */
  #fill(face) {
    const look = this.#scene?.paint?.colours.find((colour) => colour.face === face)?.look;
    return this.#scene?.looks[look ?? 0].fill ?? "";
  }

  /** @param {string} facelets As the server writes them. */
  #show(facelets) {
    this.#faces = facelets.split(this.#scene?.paint?.separator ?? "");
    this.#net.show(this.#faces, (face) => this.#fill(face));
  }

  /** @param {string[]} faces */
  #edit(faces) {
    this.#isEdited = true;
    this.#field.value = faces.join(this.#scene?.paint?.separator ?? "");
    this.#show(this.#field.value);
    this.#complain(null);
  }

  #follow() {
    this.#edit([this.#player.frame.facelets ?? ""]);
    this.#isEdited = false;
  }

  /** A face's centre stays, since it says which colour goes where. */
  #clear() {
    const faces = this.#faces.map(() => UNKNOWN);
    for (const patch of this.#scene?.patches ?? []) {
      if ("face" in patch && patch.facelet !== null && patch.slot === patch.face) faces[patch.facelet] = patch.face;
    }
    this.#edit(faces);
  }

  /**
   * @param {number} facelet
   * @param {string | null} key
   */
  #paint(facelet, key) {
    const named = this.#scene?.paint?.colours.find((colour) => colour.face === key?.toUpperCase());
    const face = key === null ? this.#brush : named?.face;
    if (face) this.#edit(this.#faces.with(facelet, face));
    return face !== undefined;
  }

  async #use() {
    const player = this.#player;
    try {
      await player.inTurn(async () => {
        const timeline = await api.play(player.choice, { facelets: this.#field.value });
        this.#isEdited = false;
        player.adopt(timeline.cycles, "", timeline, 0);
      });
      selectTab("solve");
      part("solve").focus();
    } catch (error) {
      const trouble = api.troubleOf(error);
      if (trouble.facelets) this.#show(trouble.facelets);
      if (trouble.spans.length > 0) this.#field.setSelectionRange(...trouble.spans[0]);
      this.#complain(trouble);
    }
  }

  /** @param {Trouble | null} trouble */
  #complain(trouble) {
    showTrouble(part("enter-message"), trouble);
    this.#field.ariaInvalid = String(trouble !== null);
    this.#net.mark(trouble?.patches ?? []);
  }
}
