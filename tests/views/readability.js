() => {
  const faults = new Set();
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const lineage = (element) => (element ? [...lineage(element.parentElement), element] : []);

  // The colours are painted over one another, so that any notation and any opacity is read.
  function luminance(colours) {
    for (const colour of ["white", ...colours]) {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
    }
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) =>
      byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  }

  function checkContrast(element, pseudo, text) {
    const style = getComputedStyle(element, pseudo);
    const styles = [...lineage(element).map((each) => getComputedStyle(each)), style];
    const paper = styles.map((each) => each.backgroundColor);
    const ink = element instanceof SVGElement ? style.fill : style.color;
    const [dark, light] = [luminance(paper), luminance([...paper, ink])].sort((a, b) => a - b);
    if ((light + 0.05) / (dark + 0.05) < 4.5) faults.add(`faint: ${text}`);
    if (styles.some((each) => each.opacity < 1)) faults.add(`translucent: ${text}`);
    // An exponent is as small as mathematics has it.
    const size = parseFloat(style.fontSize) * (element.getScreenCTM?.().a ?? 1);
    if (size < (element instanceof MathMLElement ? 8 : 10.5)) faults.add(`tiny: ${text}`);
  }

  // What can be scrolled to is not cut off.
  function checkClipping(element, text) {
    const box = element.getBoundingClientRect();
    for (const outer of lineage(element.parentElement).reverse()) {
      const { overflow } = getComputedStyle(outer);
      if (/auto|scroll/.test(overflow)) return;
      const frame = outer.getBoundingClientRect();
      const sticksOut = box.left < frame.left - 1 || box.right > frame.right + 1
        || box.top < frame.top - 1 || box.bottom > frame.bottom + 1;
      if (overflow !== "visible" && sticksOut) faults.add(`cut off: ${text}`);
    }
  }

  if (document.documentElement.scrollWidth > innerWidth) faults.add("wider than the screen");
  for (const element of document.querySelectorAll("body *")) {
    if (!element.checkVisibility() || element.matches("option, title")) continue;
    const own = [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE);
    const text = own.map((node) => node.data).join("").trim().slice(0, 30);
    if (text) {
      checkContrast(element, null, text);
      checkClipping(element, text);
    }
    for (const pseudo of ["::before", "::after"]) {
      const { content } = getComputedStyle(element, pseudo);
      if (!["none", '""'].includes(content)) checkContrast(element, pseudo, content);
    }
  }
  return [...faults];
}
