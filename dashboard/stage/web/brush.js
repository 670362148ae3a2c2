// Which class a click on an editable panel adds.

import { button, element } from "./dom.js"

const GLYPHS = { circle: "●", "triangle-up": "▲", square: "■", diamond: "◆", x: "✖", "triangle-down": "▼", cross: "✚", star: "★" }

export class Brush {
  chosen = 0
  root = element("div", { className: "brush", role: "group", ariaLabel: "The class to add" })

  load(panel) {
    const groups = panel?.points ?? []
    this.root.hidden = groups.length < 2
    this.buttons = groups.map(({ name, trace }, k) => {
      const { color, symbol } = panel.traces[trace].marker
      const made = button(GLYPHS[symbol] ?? "●", () => this.choose(k), { title: `Add ${name}`, ariaLabel: `Add ${name}` })
      made.style.color = color
      return made
    })
    this.root.replaceChildren("Add", ...this.buttons)
    this.choose(this.chosen < groups.length ? this.chosen : 0)
  }

  choose(k) {
    this.chosen = k
    this.buttons.forEach((each, i) => (each.ariaPressed = i === k))
  }
}
