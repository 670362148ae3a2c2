// The stage: takes each scene from the server, keeps the panels on one frame, and sends actions back.
//
// Streamlit keeps only the latest value that a component sends. So every action is numbered, and all
// that the server has not yet acknowledged are sent together: quick taps are never lost. They
// go again when a lost connection comes back, and once more if a new visit answers, as after a restart.

import { Brush } from "./brush.js"
import { click } from "./clicker.js"
import { button, element, setText } from "./dom.js"
import { Pad } from "./pad.js"
import { Panel } from "./panel.js"
import { savePicture } from "./picture.js"
import { Player } from "./player.js"
import { listen } from "./pointer.js"
import { resolve, unpack } from "./values.js"

await Promise.all(["stage.css", "pad.css"].map((name) => new Promise((onload, onerror) => {
  document.head.append(element("link", { rel: "stylesheet", href: new URL(name, import.meta.url), onload, onerror }))
})))

const CONNECTION = "data-test-connection-state"
const stages = new WeakMap()

export function mount({ parentElement, data, setStateValue }) {
  if (!stages.has(parentElement)) stages.set(parentElement, new Stage(parentElement))
  const stage = stages.get(parentElement)
  stage.receive(JSON.parse(new TextDecoder().decode(data)), setStateValue)
  return () => {
    stage.remove()
    stages.delete(parentElement)
  }
}

class Stage {
  panels = []
  pending = []
  held = null // the action under the pointer, not yet let go
  count = 0

  constructor(parent) {
    this.player = new Player(() => this.update(false), () => this.commitSweep())
    this.brush = new Brush()
    this.row = element("div", { className: "panels" })
    this.outcome = element("p", { className: "outcome", role: "status" })
    this.working = element("p", { className: "working" })
    this.note = element("span")
    this.restore = button("Undo my edits", () => this.send({ kind: "restore" }))
    this.pin = button("", () => this.send({ kind: this.state.comparison ? "unpin" : "pin", value: this.player.value }))
    this.present = button("", () => this.send({ kind: "present", on: !this.state.present }), { className: "present" })
    const tools = element(
      "div",
      { className: "tools" },
      this.pin,
      button("PNG", () => savePicture(this.panels, this.colours, this.state.name), { className: "png", title: "Save the charts as a picture" }),
      button("Share", () => this.send({ kind: "share", value: this.player.value }), { title: "A link and a QR code for exactly this" }),
      this.present,
    )
    this.comparison = element("p", { className: "comparison", role: "status" })
    this.words = element("div", { className: "words" }, this.outcome, this.working)
    this.root = element(
      "div",
      { className: "stage", tabIndex: -1 },
      this.row,
      element("div", { className: "bar" }, this.player.root, this.brush.root, tools),
      this.comparison,
      this.words,
      element("p", { className: "note" }, this.note, " ", this.restore),
    )
    // A presenter's panels take what room the words leave, so the words must not shrink and grow with each frame.
    this.observer = new ResizeObserver(([{ contentRect }]) => this.state?.present && (this.words.style.minHeight = `${contentRect.height}px`))
    this.observer.observe(this.words)
    parent.append(this.root)
    this.connection = new MutationObserver(([{ target }]) => target.getAttribute(CONNECTION) === "CONNECTED" && this.transmit())
    this.connection.observe(this.root.closest(`[${CONNECTION}]`), { attributeFilter: [CONNECTION] })
    this.onKey = (event) => {
      const { target, key } = event
      const ours = target === document.body || target.dataset.testid === "stMain" || this.root.contains(target)
      const free = !event.defaultPrevented && !event.altKey && !event.ctrlKey && !event.metaKey
      if (free && ours && !(this.state.present && click(this, event))) this.player.press(event)
    }
    // A clicker must go on working after its owner has touched a slider, which has its own use for these keys.
    this.onPage = (event) => {
      if (this.state.present && event.key.startsWith("Page") && click(this, event)) event.stopPropagation()
    }
    document.addEventListener("keydown", this.onPage, true)
    document.addEventListener("keydown", this.onKey)
  }

  receive({ scene, state }, setStateValue) {
    const before = this.state ?? {}
    this.state = state
    this.transmit = () => setStateValue("actions", this.pending.map((action) => ({ ...action, visit: state.visit })))
    this.count = Math.max(this.count, state.acknowledged)
    const waiting = this.pending.length
    this.pending = this.pending.filter((action) => action.number > state.acknowledged)
    if (this.pending.length && state.visit !== before.visit) this.transmit()

    const dark = isDark(this.root)
    const changed = state.digest !== before.digest || dark !== this.dark || state.present !== before.present
    this.label(state)
    if (changed) this.load(scene, (this.dark = dark))
    const cued = state.cue.number !== before.cue?.number
    if (cued) {
      this.player.pause()
      this.player.seek(state.cue.value)
    }
    const swept = state.sweep !== null && (cued || state.sweep !== before.sweep)
    if (swept && !this.pending.length && !this.player.playing) this.player.seek(state.sweep)
    this.restore.hidden = !state.edited
    if (changed) {
      this.write()
      this.panels.forEach((panel) => panel.measure())
      this.panels.forEach((panel) => panel.draw())
    } else if (cued || swept || waiting) this.update(true)
    if (state.autoplay && !before.cue && !matchMedia("(prefers-reduced-motion: reduce)").matches) {
      this.player.loops = true
      this.player.play()
    }
    this.root.dataset.digest = state.digest
  }

  label({ present, comparison }) {
    this.root.classList.toggle("presenting", Boolean(present))
    this.present.hidden = present === null
    setText(this.present, present ? "Exit" : "Present")
    this.present.title = present ? "Leave presenter mode (Esc)" : "Large type for a projector. Page Down and Page Up step through."
    this.root.classList.toggle("comparing", Boolean(comparison))
    this.pin.hidden = comparison === null
    setText(this.pin, comparison ? "Unpin" : "Pin")
    this.pin.title = comparison ? "Take the pinned run off the charts" : "Keep this run on the charts, to compare the next with"
    setText(this.comparison, comparison ?? "")
  }

  /** How much larger than usual the charts are drawn. */
  get scale() {
    return this.state.present ? Math.max(1.25, Math.min(this.root.clientWidth / 850, innerHeight / 540)) : 1
  }

  load(packed, dark) {
    this.words.style.minHeight = ""
    const { dark: swaps, ...light } = this.state.colours
    const recolour = (text) => (dark && text[0] === "#" && swaps[text.slice(0, 7)] ? swaps[text.slice(0, 7)] + text.slice(7) : text)
    this.colours = unpack(light, recolour)
    this.scene = unpack(packed, recolour)
    this.handle = this.scene.panels.find((panel) => panel.handle)?.handle
    while (this.panels.length > this.scene.panels.length) this.panels.pop().remove()
    while (this.panels.length < this.scene.panels.length) {
      const panel = new Panel(this)
      listen(panel, this)
      this.panels.push(panel)
      this.row.append(panel.root)
    }
    this.panels.forEach((panel, i) => panel.load(this.scene.panels[i], this.state.view))
    for (const panel of this.panels) if (panel.spec.pad) panel.pad ??= new Pad(panel, this)
    this.player.load(this.scene.film)
    this.outcome.dataset.tone = this.scene.tone
    const editable = this.scene.panels.find((panel) => panel.points.length)
    this.brush.load(editable)
    const hint = editable ? "Drag a point to move it; click to add or remove one." : ""
    setText(this.note, [this.state.data, this.scene.note, hint].filter(Boolean).join(" "))
  }

  unanswered(kind) {
    return [...this.pending, this.held].filter((action) => action?.kind === kind)
  }

  edits() {
    return this.unanswered("point")
  }

  handleAt() {
    return this.unanswered("handle").at(-1)?.at ?? this.handle.at
  }

  get moment() {
    const { at, reach } = this.handle ?? {}
    return { frame: this.player.frame, offset: reach ? [0, 1].map((i) => (this.handleAt()[i] - at[i]) / reach[i]) : [0, 0] }
  }

  update(edited) {
    this.panels.forEach((panel) => panel.update(edited))
    this.write()
  }

  write() {
    this.outcome.ariaLive = this.player.playing || this.held ? "off" : "polite"
    setText(this.outcome, resolve(this.scene.outcome, this.moment))
    setText(this.working, resolve(this.scene.working, this.moment))
    this.panels.forEach((panel) => panel.pad?.draw())
    this.root.dataset.frame = this.player.frame
  }

  /** Show an action while it is being made, at most once for each refresh of the screen. */
  preview(action) {
    this.held = action
    cancelAnimationFrame(this.request)
    this.request = requestAnimationFrame(() => this.update(true))
  }

  send(action) {
    this.pending.push({ ...action, number: ++this.count, view: this.state.view })
    this.transmit()
  }

  commitSweep() {
    if (this.scene.film?.sweeps) this.send({ kind: "sweep", value: this.player.value })
  }

  remove() {
    this.player.pause()
    cancelAnimationFrame(this.request)
    this.panels.forEach((panel) => panel.remove())
    this.observer.disconnect()
    this.connection.disconnect()
    document.removeEventListener("keydown", this.onKey)
    document.removeEventListener("keydown", this.onPage, true)
    this.root.remove()
  }
}

/** The theme's text is light exactly when the theme is dark. */
function isDark(root) {
  return +getComputedStyle(root).color.match(/[\d.]+/g)[1] > 128
}
