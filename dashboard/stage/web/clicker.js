// A presenter's clicker: its two main keys move through the run, and past either end, through the experiments.

const TURNS = { PageDown: 1, PageUp: -1, ArrowRight: 1, ArrowLeft: -1 }
const BLANK = ["b", "."] // what the third button sends

/** The frames to stop at: all of a short film, and the first few and every eighth of a long one. */
function stopsOf(last) {
  if (last <= 16) return Array.from({ length: last + 1 }, (_, frame) => frame)
  return [0, 1, 2, 3, ...[2, 3, 4, 5, 6, 7, 8].map((eighth) => Math.round((eighth * last) / 8))]
}

/** Returns true if the key was the clicker's. */
export function click(stage, event) {
  const { player, state } = stage
  const by = TURNS[event.key]
  if (event.key === "Escape") stage.send({ kind: "present", on: false })
  else if (BLANK.includes(event.key)) player.toggle.click()
  else if (!by) return false
  else {
    const stops = event.key.startsWith("Page") ? stopsOf(player.last) : [player.frame + by].filter((to) => to >= 0 && to <= player.last)
    const next = by > 0 ? stops.find((to) => to > player.frame) : stops.findLast((to) => to < player.frame)
    // A lesson opens on its finished run, so the first click goes back to walk through it.
    const rewind = by > 0 && state.slide === "run" && !stage.walked && player.last > 0 && player.frame === player.last
    const stay = state.slide === "run" || (state.slide === "verdict" && by < 0 && !player.film?.sweeps)
    stage.walked = true
    if (rewind) player.jump(0)
    else if (stay && next !== undefined) player.jump(next)
    else stage.send({ kind: "click", forward: by > 0 })
  }
  event.preventDefault()
  return true
}
