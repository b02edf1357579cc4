// Shows one picture, or those of one comparison, which zoom and scroll together.

/** @import { Attached } from "./data.js" */

import { button, make, nodes } from "./dom.js";
import { colorAt, largestDifference } from "./pixels.js";

/** @typedef {{ x: number, y: number }} Point */
/** @typedef {{ role: string, figure: HTMLElement, frame: HTMLElement, image?: HTMLImageElement }} Pane */

/** 0 fits the picture into its frame. */
const ZOOMS = [0, 1, 2, 4, 8, 16];
const CLOSE_ZOOM = 8;
/** A press that moves further than this many pixels is a drag. */
const CLICK_SLACK = 4;
const ROLES = { expected: "Expected", actual: "Actual", difference: "Difference", other: "" };

export const ABSENT = {
  missing: "The file is missing.",
  outside: "The file is outside the project, so it was not read.",
  unreadable: "The file could not be read.",
  too_large: "Left out: the file is too large.",
  no_picture: "Left out: it is not a PNG, JPEG, GIF or WebP.",
  no_room: "Left out, to keep this page small.",
};

/** @type {(file: Attached, widest: number, tallest: number) => Pane} */
function paneOf({ name, role, path, picture, absent }, widest, tallest) {
  const frame = make("div", "frame");
  const size = picture && make("span", "faint", `${picture.width} × ${picture.height}`);
  const caption = make("figcaption", "", make("b", "", ROLES[role]), size);
  const figure = make("figure", role, caption, frame, make("code", "path", path));
  if (!picture) {
    frame.append(make("p", "absent", absent ? ABSENT[absent] : "It is not a picture."));
    return { role, figure, frame };
  }
  const image = make("img", "");
  Object.assign(image, {
    alt: `${name} ${ROLES[role]}`.trim(),
    draggable: false,
  });
  const load = () => {
    image.src = document.getElementById(`picture-${picture.index}`)?.textContent ?? "";
  };
  // The pictures are at the end of the page, which the browser may still be reading.
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", load);
  else load();
  // Pictures of different sizes keep one scale, and their top left corners.
  image.style.width = `${(100 * picture.width) / widest}%`;
  const sheet = make("div", "sheet", image);
  sheet.style.aspectRatio = `${widest} / ${tallest}`;
  image.addEventListener("error", () =>
    sheet.replaceWith(make("p", "absent", "The picture is damaged.")),
  );
  // Smoothing blurs a picture that is made larger, and without it a smaller one loses whole lines.
  new ResizeObserver(() => {
    image.style.imageRendering = sheet.clientWidth >= widest ? "pixelated" : "auto";
  }).observe(sheet);
  frame.append(sheet);
  return { role, figure, frame, image };
}

export class Viewer {
  zoom = 0;
  /** @type {Pane | undefined} The only one that shows, while flipping. */
  front;
  /** @type {Point | undefined} Where the frames were last scrolled to together. */
  followed;

  /** @param {Attached[]} files */
  constructor(files) {
    const order = Object.keys(ROLES);
    const sorted = files.toSorted((a, b) => order.indexOf(a.role) - order.indexOf(b.role));
    this.width = Math.max(1, ...files.map((file) => file.picture?.width ?? 0));
    const height = Math.max(1, ...files.map((file) => file.picture?.height ?? 0));
    this.panes = sorted.map((file) => paneOf(file, this.width, height));
    this.pictures = this.panes.filter((pane) => pane.image);
    this.expected = this.pictures.find((pane) => pane.role === "expected");
    this.actual = this.pictures.find((pane) => pane.role === "actual");
    this.zoomButtons = ZOOMS.map((zoom) =>
      button(() => this.zoomTo(zoom), zoom ? `${zoom}×` : "Fit"),
    );
    this.modeButtons = [
      button(() => this.bringForward(undefined), "Side by side"),
      button(() => this.flip(), "Flip"),
    ];
    this.readout = make("p", "readout");
    const canCompare = this.expected && this.actual;
    const tools = make(
      "div",
      "tools",
      make("h3", "", files[0].name),
      canCompare && make("span", "group", ...this.modeButtons),
      this.pictures.length > 0 && make("span", "group", ...this.zoomButtons),
      canCompare && button(() => this.findDifference(), "Find the difference"),
    );
    const figures = make("div", "panes", ...this.panes.map((pane) => pane.figure));
    this.element = make("div", "viewer", tools, figures, this.pictures.length > 0 && this.readout);
    this.element.style.setProperty("--panes", String(files.length));
    this.element.style.setProperty("--width", String(this.width));
    this.element.style.setProperty("--aspect", String(this.width / height));
    this.pictures.forEach((pane) => this.listenTo(pane));
    this.update();
  }

  update() {
    this.element.style.setProperty("--zoom", String(this.zoom));
    this.element.classList.toggle("zoomed", this.zoom > 0);
    this.element.classList.toggle("flipping", !!this.front);
    for (const pane of this.panes) pane.figure.hidden = !!this.front && pane !== this.front;
    this.zoomButtons.forEach((it, index) => (it.ariaPressed = `${ZOOMS[index] === this.zoom}`));
    this.modeButtons.forEach((it, index) => (it.ariaPressed = `${!!index === !!this.front}`));
    const click = this.front ? "flip" : this.zoom ? "zoom out" : "zoom in";
    this.readout.textContent = `Click a picture to ${click}.${this.zoom ? " Drag to move it." : ""}`;
  }

  /** @type {(pane: Pane, clientX: number, clientY: number) => Point} */
  pointAt({ frame }, clientX, clientY) {
    const { left, top, width } = (frame.firstElementChild ?? frame).getBoundingClientRect();
    return {
      x: ((clientX - left) * this.width) / width,
      y: ((clientY - top) * this.width) / width,
    };
  }

  middle() {
    const pane = this.front ?? this.pictures[0];
    const { left, top } = pane.frame.getBoundingClientRect();
    return this.pointAt(pane, left + pane.frame.clientWidth / 2, top + pane.frame.clientHeight / 2);
  }

  /** @type {(zoom: number, middle?: Point) => void} */
  zoomTo(zoom, { x, y } = this.middle()) {
    this.zoom = zoom;
    this.update();
    for (const { frame } of this.pictures) {
      frame.scrollTo(x * zoom - frame.clientWidth / 2, y * zoom - frame.clientHeight / 2);
    }
  }

  /** @param {Pane | undefined} pane */
  bringForward(pane) {
    const [before, middle] = [this.front?.frame, this.middle()];
    const scrolled = { left: before?.scrollLeft, top: before?.scrollTop };
    this.front = pane;
    this.zoomTo(this.zoom, middle);
    // A shift by a rounded pixel would look like a difference.
    if (before) pane?.frame.scrollTo(scrolled);
  }

  flip() {
    this.bringForward(this.front === this.actual ? this.expected : this.actual);
  }

  findDifference() {
    const [expected, actual] = [this.expected?.image, this.actual?.image];
    const place = expected && actual && largestDifference(expected, actual);
    if (place) {
      this.zoomTo(CLOSE_ZOOM, place);
      this.read(place);
    } else {
      this.readout.textContent = "The pixels that both pictures have are the same.";
    }
  }

  /** @param {Point} point */
  read(point) {
    const [x, y] = [Math.floor(point.x), Math.floor(point.y)];
    const colors = this.pictures.map(({ role, image }) => {
      const color = image && role !== "difference" && colorAt(image, x, y);
      if (!color) return false;
      const swatch = make("i", "swatch");
      swatch.style.background = color;
      return make("span", "", role !== "other" && `${role} `, swatch, color);
    });
    if (colors.some(Boolean)) this.readout.replaceChildren(`${x}, ${y} `, ...nodes(colors));
  }

  /** @param {Pane} pane */
  listenTo(pane) {
    const { frame } = pane;
    let dragged = 0;
    frame.addEventListener("scroll", () => {
      const { scrollLeft: x, scrollTop: y } = frame;
      // A frame that has only followed must not pull back the one that is still moving.
      if (this.front || (x === this.followed?.x && y === this.followed.y)) return;
      this.followed = { x, y };
      for (const other of this.pictures) if (other !== pane) other.frame.scrollTo(x, y);
    });
    frame.addEventListener("pointerdown", () => (dragged = 0));
    frame.addEventListener("pointermove", (event) => {
      if (event.buttons === 1 && event.pointerType === "mouse") {
        dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
        frame.scrollBy(-event.movementX, -event.movementY);
      } else {
        this.read(this.pointAt(pane, event.clientX, event.clientY));
      }
    });
    frame.firstElementChild?.addEventListener("click", (event) => {
      if (dragged > CLICK_SLACK || !(event instanceof MouseEvent)) return;
      const point = this.pointAt(pane, event.clientX, event.clientY);
      if (this.front) this.flip();
      else this.zoomTo(this.zoom ? 0 : CLOSE_ZOOM, point);
    });
  }
}
