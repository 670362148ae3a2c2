// A square to draw on by mouse, pen or finger. It covers its panel, and only collects the strokes.

import { button, element, setText } from "./dom.js"
import { resolve } from "./values.js"

const SIZE = 100
const KEYS = "Drawing pad. The arrow keys move the pen, and Space lowers and lifts it."
const MOVES = { ArrowLeft: [-5, 0], ArrowRight: [5, 0], ArrowUp: [0, -5], ArrowDown: [0, 5] }
const GAP = 1.5 // a move shorter than this adds no point

function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag)
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value))
  return made
}

export class Pad {
  stroke = null // the one under the pointer
  nib = [SIZE / 2, SIZE / 4] // where the keyboard draws

  constructor(panel, stage) {
    this.panel = panel
    this.stage = stage
    this.paper = shape("rect", { width: SIZE, height: SIZE, rx: 3 })
    this.ink = shape("path", {})
    this.hint = shape("text", { x: SIZE / 2, y: SIZE - 4 })
    this.hint.textContent = "Draw here"
    this.sheet = shape("svg", { viewBox: `-1 -1 ${SIZE + 2} ${SIZE + 2}`, tabindex: 0, role: "application", "aria-label": KEYS })
    this.dot = shape("circle", { r: 3 })
    this.sheet.append(this.paper, this.hint, this.ink, this.dot)
    this.buttons = [button("Clear", () => this.send([])), button("Undo", () => this.send(this.strokes.slice(0, -1)))]
    this.caption = element("strong")
    this.root = element("div", { className: "pad", hidden: true }, this.sheet, element("div", {}, this.caption, ...this.buttons))
    panel.canvas.append(this.root)

    this.sheet.onkeydown = (event) => this.type(event)
    this.sheet.onpointerdown = (event) => this.begin(event)
    this.sheet.onpointermove = (event) => this.follow(event)
    this.sheet.onpointerup = this.sheet.onpointercancel = (event) => this.end(event)
  }

  get spec() {
    return this.panel.spec.pad
  }

  get unanswered() {
    return this.stage.unanswered("pad").at(-1)?.strokes
  }

  get strokes() {
    return this.unanswered ?? this.spec.strokes
  }

  /** What a new stroke is added to. An example makes way for it. */
  get own() {
    return this.unanswered ?? (this.spec.example ? [] : this.spec.strokes)
  }

  placeOf(event) {
    const box = this.paper.getBoundingClientRect()
    const shares = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height]
    return shares.map((share) => Math.round(SIZE * Math.max(0, Math.min(1, share))))
  }

  begin(event) {
    if (!event.isPrimary || event.button !== 0 || event.target !== this.paper) return
    event.preventDefault()
    this.sheet.setPointerCapture(event.pointerId)
    this.stroke = [this.placeOf(event)]
    this.draw()
  }

  follow(event) {
    if (!this.stroke || !event.isPrimary) return
    const [[x, y], [lastX, lastY]] = [this.placeOf(event), this.stroke.at(-1)]
    if (Math.hypot(x - lastX, y - lastY) >= GAP) this.stroke.push([x, y])
    this.draw()
  }

  end(event) {
    if (this.stroke && event.isPrimary) this.lift(event.type === "pointerup")
  }

  type(event) {
    if (MOVES[event.key]) {
      this.nib = this.nib.map((at, i) => Math.max(0, Math.min(SIZE, at + MOVES[event.key][i])))
      this.stroke?.push(this.nib)
    } else if (event.key !== " ") return
    else if (this.stroke) this.lift(true)
    else this.stroke = [this.nib]
    event.preventDefault()
    this.draw()
  }

  lift(keep) {
    let points = this.stroke
    this.stroke = null
    // A long stroke keeps its shape with fewer points, and leaves room for more.
    const room = Math.max(2, (this.spec.most_points - this.own.flat().length / 2) / 2)
    while (points.length > room) points = points.filter((_, i) => i % 2 === 0 || i === points.length - 1)
    if (keep) this.send([...this.own, points.flat()])
    else this.draw()
  }

  send(strokes) {
    this.stage.send({ kind: "pad", strokes })
    this.draw()
  }

  draw() {
    this.root.hidden = !this.spec
    if (!this.spec) return
    const shown = this.stroke ? [...this.own, this.stroke.flat()] : this.strokes
    this.ink.setAttribute("d", shown.map((stroke) => `M${stroke.join(" ")}h0`).join(""))
    this.dot.setAttribute("transform", `translate(${this.nib})`)
    setText(this.caption, resolve(this.spec.caption, this.stage.moment))
    this.caption.style.opacity = this.stroke || this.unanswered ? 0.3 : "" // it is about to be out of date
    this.hint.style.opacity = this.stroke || this.own.length ? 0 : ""
    this.buttons.forEach((each) => (each.disabled = !shown.length))
  }
}
