// The panels as they stand, side by side in one PNG file.

import { element } from "./dom.js"

const SCALE = 2
const TITLE = 30

export async function savePicture(panels, colours, name) {
  const images = await Promise.all(
    panels.map(async (panel) => {
      const { data, layout } = panel.figure()
      if (layout.scene) layout.scene.camera = panel.plot._fullLayout.scene.camera
      const source = await Plotly.toImage({ data, layout }, { ...panel.size, format: "png", scale: SCALE })
      const image = element("img", { src: source })
      await image.decode()
      return image
    }),
  )
  const canvas = element("canvas", {
    width: images.reduce((sum, image) => sum + image.width, 0),
    height: Math.max(...images.map((image) => image.height)) + SCALE * TITLE,
  })
  const pen = canvas.getContext("2d")
  pen.fillStyle = colours.paper
  pen.fillRect(0, 0, canvas.width, canvas.height)
  pen.fillStyle = colours.ink
  pen.font = `600 ${14 * SCALE}px ${getComputedStyle(panels[0].root).fontFamily}`
  let left = 0
  images.forEach((image, i) => {
    pen.fillText(panels[i].spec.title, left + 8 * SCALE, 20 * SCALE, image.width - 16 * SCALE)
    pen.drawImage(image, left, SCALE * TITLE)
    left += image.width
  })
  element("a", { href: canvas.toDataURL("image/png"), download: `${name}.png` }).click()
}
