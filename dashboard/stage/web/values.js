// Reading a scene's values, and picking the ones for a frame. The counterpart of wire.py.

const isObject = (value) => value !== null && typeof value === "object" && !ArrayBuffer.isView(value)
const mapValues = (value, f) =>
  Array.isArray(value) ? value.map((item) => f(item)) : Object.fromEntries(Object.entries(value).map(([k, v]) => [k, f(v)]))

/** Unpack arrays, and pass every string through `recolour`. */
export function unpack(value, recolour) {
  if (typeof value === "string") return recolour(value)
  if (!isObject(value)) return value
  if (value.$array === undefined) return mapValues(value, (item) => unpack(item, recolour))
  const text = atob(value.$array)
  const bytes = new Uint8Array(text.length)
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i)
  return nest(value.bytes === 1 ? bytes : Float64Array.from(new (value.bytes === 4 ? Float32Array : Float64Array)(bytes.buffer)), value.shape)
}

function nest(flat, [count, ...rest]) {
  if (!rest.length) return flat
  const size = flat.length / count
  return Array.from({ length: count }, (_, i) => nest(flat.subarray(i * size, (i + 1) * size), rest))
}

/** Does anything in `value` vary in one of these ways? */
export function varies(value, kinds = ["$each", "$trail", "$follow"]) {
  return isObject(value) && Object.entries(value).some(([key, item]) => kinds.includes(key) || varies(item, kinds))
}

/** `value` at a moment: a frame, and the handle's offset from where it began, in units of its reach. */
export function resolve(value, moment) {
  if (!isObject(value)) return value
  if (value.$each) return resolve(value.$each[Math.min(moment.frame, value.$each.length - 1)], moment)
  if (value.$trail) return value.$trail.slice(0, moment.frame + 1)
  if (value.$follow) return interpolate(value.$follow, moment.offset)
  if (value.$fill === undefined) return mapValues(value, (item) => resolve(item, moment))
  return value.$fill.replace(/\{(\w+)\}/g, (blank, name) => {
    const filling = Object.hasOwn(value.values, name) ? resolve(value.values[name], moment) : blank
    return typeof filling === "number" ? number(filling) : filling
  }).replaceAll("+ −", "− ")
}

function interpolate(samples, [u, v]) {
  const through = (t) => [(t * (t - 1)) / 2, 1 - t * t, (t * (t + 1)) / 2]
  const weights = through(u).flatMap((a) => through(v).map((b) => a * b))
  const blend = (pick) => weights.reduce((sum, weight, k) => sum + weight * pick(samples[k]), 0)
  return typeof samples[0] === "number" ? blend((s) => s) : samples[0].map((_, i) => blend((s) => s[i]))
}

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0, roundingMode: "halfEven" })
const short = new Intl.NumberFormat("en", { maximumSignificantDigits: 4, roundingMode: "halfEven" })

/** A moving number, spelt as text.py spells a still one. */
export function number(value) {
  const size = Math.abs(value)
  if (size === 0) return "0"
  if (size >= 1e-4 && size < 1e7) return (size >= 1000 ? whole : short).format(value).replace("-", "−")
  const [mantissa, exponent] = value.toExponential(3).split("e")
  const power = [...String(+exponent)].map((c) => (c === "-" ? "⁻" : "⁰¹²³⁴⁵⁶⁷⁸⁹"[c])).join("")
  return `${+mantissa}×10${power}`.replace("-", "−")
}
