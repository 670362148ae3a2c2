// Moving lines, dots and heatmaps that Plotly has already drawn.
//
// To change one trace, Plotly works through every trace of the panel again, which takes most of a
// frame's time. Setting the coordinates or the picture on its SVG elements takes almost none.

import { element } from "./dom.js"

/** Can a trace be moved this way? Only a scatter's x and y may vary, or a heatmap's bytes. */
export function nudgeable(trace, varies) {
  if (trace.type === "heatmap") {
    const { z, ...rest } = trace
    const scaled = Array.isArray(trace.colorscale) && trace.zmax > trace.zmin
    const plain = trace.zsmooth !== "best" && !trace.xgap && !trace.ygap && !trace.texttemplate
    return z.$each?.[0][0] instanceof Uint8Array && scaled && plain && !varies(rest)
  }
  if (trace.mode === "none") return true // it is only there to be hovered over
  const { x, y, ...rest } = trace
  const plain = trace.mode === "markers" || (trace.mode === "lines" && !trace.fill && !trace.line?.shape)
  return trace.type === "scatter" && plain && !varies(rest)
}

/** Returns false if Plotly's drawing does not have the elements that are needed. */
export function nudge(plot, trace, [across, up]) {
  if (trace.type === "heatmap") return repaint(plot, trace, [across, up])
  const { uid, mode, x, y } = trace
  if (mode === "none") return true
  const group = plot.querySelector(`.scatterlayer .trace${uid}`)
  const places = Array.from(x, (_, i) => [across.c2p(x[i]), up.c2p(y[i])])
  const drawable = (place) => place.every(Number.isFinite)
  if (mode === "markers") {
    const dots = group?.querySelectorAll(".point")
    if (dots?.length !== places.length || !places.every(drawable)) return false
    dots.forEach((dot, i) => dot.setAttribute("transform", `translate(${places[i]})`))
    return true
  }
  const [first, ...others] = group?.querySelectorAll(".js-line") ?? []
  const step = (place, i) => (drawable(place) ? `${i && drawable(places[i - 1]) ? "L" : "M"}${place}` : "")
  first?.setAttribute("d", places.map(step).join(""))
  others.forEach((piece) => piece.remove())
  return Boolean(first) || places.filter(drawable).length < 2
}

const pen = element("canvas").getContext("2d", { willReadFrequently: true })
const palettes = new Map()

/** The colour of each byte, as a pixel. */
function paletteOf({ colorscale, zmin, zmax }) {
  const key = JSON.stringify([colorscale, zmin, zmax])
  if (!palettes.has(key)) {
    Object.assign(pen.canvas, { width: 256, height: 1 })
    pen.fillStyle = pen.createLinearGradient(zmin + 0.5, 0, zmax + 0.5, 0)
    for (const [at, colour] of colorscale) pen.fillStyle.addColorStop(at, colour)
    pen.fillRect(0, 0, 256, 1)
    palettes.set(key, new Uint32Array(pen.getImageData(0, 0, 256, 1).data.buffer))
  }
  return palettes.get(key)
}

function repaint(plot, trace, [across, up]) {
  const { x, y, z, uid } = trace
  const position = plot.data.filter(({ type }) => type === "heatmap").findIndex((other) => other.uid === uid)
  const image = plot.querySelectorAll(".heatmaplayer .hm")[position]?.querySelector("image")
  if (!image || !x || !y || across.c2p(x[0]) > across.c2p(x.at(-1))) return false
  const palette = paletteOf(trace)
  const rows = up.c2p(y[0]) > up.c2p(y.at(-1)) ? [...z].reverse() : z
  const picture = new ImageData(z[0].length, z.length)
  const pixels = new Uint32Array(picture.data.buffer)
  rows.forEach((row, i) => row.forEach((value, j) => (pixels[i * row.length + j] = palette[value])))
  Object.assign(pen.canvas, { width: picture.width, height: picture.height })
  pen.putImageData(picture, 0, 0)
  image.href.baseVal = pen.canvas.toDataURL()
  return true
}
