// Small helpers for building the stage's own elements.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties)
  made.append(...children)
  return made
}

export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text
}

const ICONS = {
  play: "M6 4l14 8-14 8z",
  pause: "M6 4h4v16H6zM14 4h4v16h-4z",
  back: "M15.4 5L17 6.6 11.6 12l5.4 5.4-1.6 1.6-7-7z",
  forward: "M8.6 5L7 6.6l5.4 5.4L7 17.4 8.6 19l7-7z",
  rewind: "M5 5h2.5v14H5zM19 5v14l-10-7z",
}

export function setIcon(button, icon, label) {
  button.innerHTML = `<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${ICONS[icon]}"/></svg>`
  button.title = button.ariaLabel = label
  return button
}

export function button(text, onclick, properties = {}) {
  return element("button", { type: "button", onclick, ...properties }, text)
}
