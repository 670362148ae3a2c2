// Editing a panel by mouse, touch or keyboard: its points, and its handle.

const SLOP = 5 // pixels that a click may wander
const GRASP = { mouse: 9, pen: 12, touch: 18 }
const NUDGES = { ArrowLeft: [-4, 0], ArrowRight: [4, 0], ArrowUp: [0, -4], ArrowDown: [0, 4] }

export function listen(panel, stage) {
  let holding = false

  const pixelsOf = (event) => {
    const box = panel.canvas.getBoundingClientRect()
    return [event.clientX - box.left, event.clientY - box.top]
  }

  const pointUnder = (event) => {
    if (!panel.editable || !panel.plot.on) return null
    const [x, y] = pixelsOf(event)
    let [found, nearest] = [null, GRASP[event.pointerType] ?? GRASP.mouse]
    for (const [id, { at }] of panel.points()) {
      const [px, py] = panel.toPixels(at)
      const distance = Math.hypot(px - x, py - y)
      if (distance < nearest) [found, nearest] = [id, distance]
    }
    return found
  }

  // What a press here will do if it turns out to be a drag, and if it turns out to be a click.
  const gestureFor = (event) => {
    const place = (at) => ({ kind: "handle", at })
    if (panel.ring.contains(event.target)) return { drag: place }
    if (!panel.plot.contains(event.target) || !panel.plot.on || !(panel.editable || panel.spec.handle)) return null
    const id = pointUnder(event)
    const group = panel.points().get(id)?.group ?? stage.brush.chosen
    const put = (id) => (at) => ({ kind: "point", id, at, group })
    if (id !== null) return { drag: put(id), click: () => put(id)(null) }
    if (!panel.contains(pixelsOf(event))) return null
    if (!panel.editable) return { click: place }
    return { click: put(Math.min(0, ...panel.points().keys()) - 1) }
  }

  panel.canvas.addEventListener("pointerdown", (down) => {
    const gesture = down.isPrimary && down.button === 0 && gestureFor(down)
    if (!gesture) return
    holding = Boolean(gesture.drag)
    if (holding) down.preventDefault() // so that Plotly sees no mousedown, and does not zoom
    let moved = false
    const ended = new AbortController()
    const on = (type, handler) =>
      window.addEventListener(type, (event) => event.pointerId === down.pointerId && handler(event), { signal: ended.signal, capture: true })
    const end = (action) => {
      ended.abort()
      holding = false
      if (action) stage.send(action)
      stage.preview(null)
    }
    const placeOf = (event) => panel.toData(pixelsOf(event))
    on("pointermove", (event) => {
      moved ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > SLOP
      if (moved && gesture.drag) stage.preview(gesture.drag(placeOf(event)))
    })
    on("pointerup", (event) => end((moved ? gesture.drag : gesture.click)?.(placeOf(event))))
    on("pointercancel", () => end(null))
  }, true)

  // A finger on a point drags it. Anywhere else it belongs to the page, which scrolls.
  panel.canvas.addEventListener("touchstart", (event) => {
    if (holding) event.preventDefault()
    if (holding || panel.editable || panel.spec.handle) event.stopPropagation()
  }, { capture: true, passive: false })

  // Plotly claims every touch on a 3-D chart. This leaves it sideways swipes, and the page the rest.
  for (const type of ["touchstart", "touchmove"]) {
    panel.canvas.addEventListener(type, (event) => panel.spec.layout.scene && (event.preventDefault = () => {}), true)
  }

  panel.canvas.addEventListener("pointermove", (event) => {
    if (!event.buttons) panel.root.classList.toggle("over-point", pointUnder(event) !== null)
  })

  panel.ring.addEventListener("keydown", (event) => {
    if (!NUDGES[event.key]) return
    event.preventDefault()
    const pixels = panel.toPixels(stage.handleAt()).map((pixel, i) => pixel + NUDGES[event.key][i])
    stage.preview({ kind: "handle", at: panel.toData(pixels) })
  })
  panel.ring.addEventListener("keyup", (event) => {
    if (!NUDGES[event.key] || !stage.held) return
    stage.send(stage.held)
    stage.preview(null)
  })
}
