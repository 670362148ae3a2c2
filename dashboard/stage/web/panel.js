// One Plotly panel: its look, its zoom, and the quickest way to redraw it.

import { button, element, setText } from "./dom.js"
import { nudge, nudgeable } from "./nudge.js"
import { resolve, varies } from "./values.js"

const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false, typesetMath: false, scrollZoom: false, showAxisDragHandles: false }
const LARGEST_TEXT = 24
const THICKER = 1.3 // a presenter's lines, on top of the enlargement. Fine lines are backdrop, and stay fine.
const REST = 150 // milliseconds without a change, after which Plotly is told where things now are

export class Panel {
  zoom = {}
  size = {}

  constructor(stage) {
    this.stage = stage
    this.title = element("h2")
    this.unzoom = button("Reset zoom", () => this.resetZoom(), { className: "unzoom", hidden: true })
    this.plot = element("div", { className: "plot", role: "img" })
    this.ring = element("button", { type: "button", className: "handle", hidden: true }, element("span"))
    this.canvas = element("div", { className: "canvas" }, this.plot, this.ring, this.unzoom)
    this.root = element("section", { className: "panel" }, this.title, this.canvas)
    this.observer = new ResizeObserver(() => this.measure() && this.draw())
    this.observer.observe(this.canvas)
  }

  /** Take the size that the page now gives this panel, and say whether it is new. */
  measure() {
    this.scale = this.stage.scale
    this.plot.style.transform = this.scale === 1 ? "" : `scale(${this.scale})`
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight].map((length) => Math.floor(length / this.scale))
    const changed = width !== this.size.width || height !== this.size.height
    this.size = { width, height }
    return changed
  }

  load(spec, view) {
    // Zoom outlives a new setting, but not a change in what the axes stand for.
    const axes = JSON.stringify([view, spec.layout.xaxis?.title, spec.layout.yaxis?.title])
    if (axes !== this.axes) this.zoom = {}
    this.axes = axes
    this.spec = spec
    this.moving = spec.traces.flatMap((trace, i) => (varies(trace) || spec.points.some((group) => group.trace === i) ? [i] : []))
    this.filmed = spec.traces.flatMap((trace, i) => (varies(trace) ? [i] : []))
    this.nudgeable = !varies(spec.layout) && this.moving.every((i) => nudgeable(spec.traces[i], varies))
    setText(this.title, spec.title)
    this.plot.ariaLabel = `${spec.title}. ${spec.alt}`
    this.root.style.flexGrow = spec.width
    this.root.classList.toggle("editable", this.editable)
  }

  trace(i) {
    const trace = { ...resolve(this.spec.traces[i], this.stage.moment), uid: `t${i}` }
    const group = this.spec.points.findIndex((candidate) => candidate.trace === i)
    if (group >= 0) {
      const members = [...this.points().values()].filter((point) => point.group === group)
      // An empty trace would drop out of the legend, so a class with no examples keeps a point that is nowhere.
      for (const [j, name] of ["x", "y"].entries()) trace[name] = members.length ? members.map(({ at }) => at[j]) : [null]
    }
    // Plotly drops an empty label, and may not bring it back.
    if (Array.isArray(trace.text)) trace.text = trace.text.map((text) => (text === "" ? " " : text))
    if (this.spec.text_height && trace.textfont) trace.textfont.size = this.textSize()
    if (this.scale > 1 && trace.line?.width > 1.2) trace.line.width *= THICKER
    return trace
  }

  get editable() {
    return this.spec.points.length > 0
  }

  /** The editable points by id, with any edits that the server has not yet drawn. */
  points() {
    const points = new Map()
    this.spec.points.forEach(({ ids, trace }, group) => {
      const { x, y } = this.spec.traces[trace]
      ids.forEach((id, i) => points.set(id, { at: [x[i], y[i]], group }))
    })
    for (const { id, at, group } of this.stage.edits()) at ? points.set(id, { at, group }) : points.delete(id)
    return points
  }

  textSize() {
    const length = (axis) => this.spec.layout[axis].range[1] - this.spec.layout[axis].range[0]
    const scale = Math.min(this.size.width / length("xaxis"), this.size.height / length("yaxis"))
    return Math.min(LARGEST_TEXT, 0.95 * scale * this.spec.text_height)
  }

  figure() {
    const { ink, muted, grid, paper } = this.stage.colours
    const own = resolve(this.spec.layout, this.stage.moment)
    const axis = (name) => ({
      gridcolor: grid, zerolinecolor: `${muted}55`, ticks: "", tickfont: { size: 12 }, exponentformat: "power", minexponent: 4,
      separatethousands: true, ticklabelstandoff: 3, automargin: false, nticks: 6,
      ...own[name],
      title: { standoff: 6, font: { size: 13, color: ink }, ...own[name]?.title },
      ...(this.zoom[name] && { range: [...this.zoom[name]] }),
    })
    const layout = {
      ...this.size,
      margin: { l: 62, r: 8, t: 4, b: 40 },
      font: { family: getComputedStyle(this.root).fontFamily, color: muted, size: 12 },
      paper_bgcolor: "#0000", plot_bgcolor: "#0000",
      hovermode: "closest",
      hoverlabel: { bgcolor: paper, bordercolor: muted, font: { color: ink } },
      dragmode: own.scene ? "turntable" : matchMedia("(pointer: coarse)").matches ? false : "zoom",
      uirevision: own.scene ? this.axes : undefined,
      ...own,
      legend: { itemwidth: 30, x: 0.01, y: 0.99, bgcolor: `${paper}cc`, font: { color: ink }, itemclick: false, itemdoubleclick: false, ...own.legend },
      ...(!own.scene && { xaxis: axis("xaxis"), yaxis: axis("yaxis") }),
    }
    return { data: this.spec.traces.map((_, i) => this.trace(i)), layout }
  }

  draw() {
    if (!this.spec || !this.size.width) return
    const fresh = !this.plot.on
    const { data, layout } = this.figure()
    clearTimeout(this.timer)
    const react = () => Plotly.react(this.plot, data, { ...layout, datarevision: (this.draws = (this.draws ?? 0) + 1) }, CONFIG)
    const top = this.plot._fullLayout?._size.t
    react()
    if (!fresh && this.plot._fullLayout._size.t !== top) react() // Plotly placed the legend by the old margin
    if (this.plot._fullLayout) this.plot._fullLayout._calcInverseTransform?.(this.plot) // so that hovering allows for the scale
    if (fresh) this.plot.on("plotly_relayout", (change) => this.keepZoom(change))
    this.unzoom.hidden = !Object.keys(this.zoom).length
    this.placeRing()
  }

  /** Draw only what the frame, the handle or (with `edited`) a point has changed. */
  update(edited) {
    const traces = edited ? this.moving : this.filmed
    if (!this.plot.on) return
    if (traces.length || varies(this.spec.layout)) {
      if (!this.nudgeable || !traces.every((i) => nudge(this.plot, this.trace(i), this.scales()))) return this.draw()
      clearTimeout(this.timer)
      this.timer = setTimeout(() => this.draw(), REST)
    }
    this.placeRing()
  }

  keepZoom(change) {
    for (const name of ["xaxis", "yaxis"]) {
      if (`${name}.range[0]` in change) this.zoom[name] = [change[`${name}.range[0]`], change[`${name}.range[1]`]]
    }
    this.unzoom.hidden = !Object.keys(this.zoom).length
    this.placeRing()
  }

  resetZoom() {
    this.zoom = {}
    this.draw()
  }

  /** From the data's units to pixels within the panel, and back. */
  toPixels(at) {
    return this.scales().map((axis, i) => this.scale * (axis._offset + axis.c2p(at[i])))
  }

  toData(pixels) {
    return this.scales().map((axis, i) => {
      const pixel = Math.max(0, Math.min(axis._length, pixels[i] / this.scale - axis._offset))
      const grain = Math.floor(Math.log10(Math.abs(axis.p2c(pixel + 1) - axis.p2c(pixel))))
      return +`${Math.round(axis.p2c(pixel) / 10 ** grain)}e${grain}` // no more digits than a pixel can mean
    })
  }

  contains(pixels) {
    return this.scales().every((axis, i) => Math.abs(pixels[i] / this.scale - axis._offset - axis._length / 2) <= axis._length / 2)
  }

  scales() {
    return [this.plot._fullLayout.xaxis, this.plot._fullLayout.yaxis]
  }

  placeRing() {
    this.ring.hidden = !this.spec.handle
    if (!this.spec.handle) return
    const [x, y] = this.toPixels(this.toData(this.toPixels(this.stage.handleAt())))
    this.ring.style.translate = `${x}px ${y}px`
    this.ring.classList.toggle("rightmost", x > 0.7 * this.canvas.clientWidth)
    this.ring.ariaLabel = `${this.spec.handle.label || "The ring"}: drag it, or use the arrow keys`
    setText(this.ring.firstChild, this.spec.handle.label)
  }

  remove() {
    clearTimeout(this.timer)
    this.observer.disconnect()
    Plotly.purge(this.plot)
    this.root.remove()
  }
}
