// Moving lines and dots that Plotly has already drawn.
//
// To change one trace, Plotly works through every trace of the panel again, which takes most of a
// frame's time. Setting the coordinates on its SVG elements takes almost none.

/** Can a trace be moved this way? Only its x and y may vary. */
export function nudgeable(trace, varies) {
  const { x, y, ...rest } = trace
  const plain = trace.mode === "markers" || (trace.mode === "lines" && !trace.fill && !trace.line?.shape)
  return trace.type === "scatter" && plain && !varies(rest)
}

/** Returns false if Plotly's drawing does not have the elements that are needed. */
export function nudge(plot, { uid, mode, x, y }, [across, up]) {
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
  return Boolean(first)
}
