// What the server sends. src/serve makes it, and the book's page on the player describes it.

export type Vector = [number, number, number];
export type Flat = [number, number];
/** The least and the greatest corner. */
export type Box = [Flat, Flat];

/** Which puzzle a request is about. With no name, the one that is served. */
export interface Choice {
  puzzle: string | null;
  set: Record<string, string>;
}

export interface Look {
  fill: string;
  label: string;
  size: number;
  hand: number | null;
}

export interface Tile {
  slot: string | null;
  outline: Flat[];
}

export interface Sticker extends Tile {
  face: string;
  corners: Vector[];
  normal: Vector;
  noon: Vector;
  facelet: number | null;
}

export interface Button {
  name: string;
  move: string;
  inverse: string;
}

export interface Scene {
  name: string;
  parameters: { name: string; value: string }[];
  metrics: string[];
  studies: string[];
  buttons: Record<"turns" | "others" | "rotations", Button[]>;
  looks: Look[];
  /** The stickers come first. */
  patches: (Sticker | Tile)[];
  captions: { text: string; at: Flat; size: number; centred: boolean }[];
  net: Box | null;
  diagram: Box | null;
  paint: { colours: { face: string; look: number }[]; separator: string } | null;
}

export interface Frame {
  looks: number[];
  facelets: string | null;
  solved: boolean;
}

export interface Spin {
  axis: Vector;
  degrees: number;
  heights: [number, number];
}

export interface Step extends Frame {
  move: string;
  spins: Spin[];
  slides: [number, number][];
}

export interface Timeline {
  start: Frame;
  steps: Step[];
  cycles: string;
  inverse: string;
}

/** An instant: a frame, and how far the step after it has gone, from 0 to 1. */
export interface Moment {
  frame: Frame;
  step: Step | null;
  share: number;
}

export interface Trouble {
  error: string;
  hint: string | null;
  report: string;
  spans: [number, number][];
  patches: number[];
  facelets: string | null;
}

export interface Status {
  served: string;
  version: number | null;
  jobs: number;
}

export interface Listing {
  definitions: { name: string; puzzle: string; summary: string }[];
}

export interface JobNews<Result> {
  job: number;
  stage?: string;
  share?: number | null;
  result?: Result;
}

export interface Solution {
  solution: string;
  length: number;
  metric: string;
  optimal: boolean;
  phases?: { goal: string; solution: string; length: number; inverse: boolean; turned: boolean }[];
}

/** What each kind of job is given, and what it gives. */
export interface Tasks {
  solve: [{ cycles: string; optimal: boolean; metric: string }, Solution];
  scramble: [{}, { scramble: string; uniform: boolean }];
  study: [{ study: string | null }, { svg: string; report: string }];
}

/** A rectangle of the canvas, in pixels. */
export interface Area {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Camera {
  yaw: number;
  pitch: number;
  zoom: number;
}
