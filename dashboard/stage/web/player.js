// Play, pause, step and scrub. Nothing here talks to the server, except through `onRelease`.

import { button, element, setIcon, setText } from "./dom.js"
import { number } from "./values.js"

const SPEEDS = [[1, "1×"], [Infinity, "Fast"], [0.25, "¼×"]]
const LOOP_PAUSE = 2500

export class Player {
  frame = 0
  film = null
  playing = false
  loops = false
  speed = 0

  constructor(onFrame, onRelease) {
    this.onFrame = onFrame
    this.onRelease = onRelease
    this.toggle = setIcon(button("", () => (this.playing ? this.pause() : this.play()), { className: "play" }), "play", "Play")
    this.slider = element("input", { type: "range", min: 0 })
    this.slider.oninput = () => this.jump(+this.slider.value)
    this.slider.onchange = () => onRelease()
    this.position = element("span", { className: "position" })
    this.pace = button("1×", () => setText(this.pace, SPEEDS[(this.speed = (this.speed + 1) % SPEEDS.length)][1]), { className: "pace", title: "Speed" })
    this.root = element(
      "div",
      { className: "player" },
      this.toggle,
      setIcon(button("", () => this.step(-Infinity)), "rewind", "Back to the start"),
      setIcon(button("", () => this.step(-1)), "back", "Step back"),
      setIcon(button("", () => this.step(1)), "forward", "Step forward"),
      this.slider,
      this.position,
      this.pace,
    )
  }

  get last() {
    return this.film ? this.film.values.length - 1 : 0
  }

  get value() {
    return this.film?.values[this.frame] ?? null
  }

  /** Take a new film, and stay at the same place in it. Whoever was at the end stays at the end. */
  load(film) {
    const place = this.frame < this.last && film?.name === this.film.name ? this.value : null
    this.film = film
    this.root.hidden = !film
    this.slider.max = this.last
    this.slider.ariaLabel = film?.name
    if (!film) this.pause()
    this.seek(place)
  }

  /** Go to the frame nearest a value, or to the end for null, without drawing it. */
  seek(value) {
    const distances = Array.from(this.film?.values ?? [0], (candidate) => Math.abs(candidate - value))
    this.frame = value === null ? this.last : distances.indexOf(Math.min(...distances))
    this.label()
  }

  label() {
    if (!this.film) return
    const { name } = this.film
    const text = `${name}${name.length === 1 ? " =" : ""} ${number(this.value)}`
    this.slider.value = this.frame
    this.slider.ariaValueText = text
    setText(this.position, this.film.sweeps ? text : `${text} of ${number(this.film.values[this.last])}`)
  }

  show(frame) {
    this.frame = Math.max(0, Math.min(this.last, frame))
    this.label()
    this.onFrame()
  }

  jump(frame) {
    this.pause()
    this.show(frame)
  }

  step(by) {
    this.jump(this.frame + by)
    this.onRelease()
  }

  /** How long this frame stays up. A long run lingers on its first steps, which are its largest. */
  hold() {
    const even = (1000 * this.film.seconds) / (this.last + 1)
    return (this.last > 30 ? Math.max(0.6 * even, 400 / (this.frame + 1)) : even) / SPEEDS[this.speed][0]
  }

  play() {
    if (!this.film || this.playing) return
    this.playing = true
    setIcon(this.toggle, "pause", "Pause")
    if (this.frame === this.last) this.show(0)
    let due = performance.now() + this.hold()
    const tick = (now) => {
      if (now >= due - 4) {
        this.show(this.frame === this.last ? 0 : this.frame + 1)
        if (this.frame === this.last && !this.loops) return this.pause()
        due = Math.max(due, now - 17) + (this.frame === this.last ? LOOP_PAUSE : this.hold())
      }
      this.request = requestAnimationFrame(tick)
    }
    this.request = requestAnimationFrame(tick)
  }

  pause() {
    if (!this.playing) return
    this.playing = false
    cancelAnimationFrame(this.request)
    setIcon(this.toggle, "play", "Play")
  }

  /** Space plays and pauses, the arrows step, and Home and End go to either end. */
  press(event) {
    if (!this.film) return
    const by = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key]
    if (by && event.target !== this.slider) this.step(by)
    else if (event.key === " " && event.target.tagName !== "BUTTON") this.toggle.click()
    else return
    event.preventDefault()
  }
}
