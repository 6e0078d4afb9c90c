// The lines and fields that strategies and rules drew, from the tables of viewer_drawings.py.

const shortNumber = (value, digits) => {
  const rounded = +value.toPrecision(digits);
  const plain = rounded === 0 || (Math.abs(rounded) >= 1e-4 && Math.abs(rounded) < 1e6);
  return (plain ? `${rounded}` : rounded.toExponential()).replaceAll("-", "−");
};

/** All that one author drew, and the part of it that is on show. */
class Drawings {
  constructor(match, index) {
    Object.assign(this, { match, index }, match.authors[index]);
    this.rows = [lowerBound(match.drawings.squad, index), lowerBound(match.drawings.squad, index + 1)];
    this.hasFields = match.drawings.cells.subarray(...this.rows).some(Boolean);
    this.shown = null;
  }

  /** A frame of -1 shows nothing. */
  seek(frame) {
    const { drawings } = this.match;
    const [first, end] = this.rows;
    const row = first + lowerBound(drawings.tick.subarray(first, end), frame + 1) - 1;
    const found = row >= first && frame <= drawings.until[row];
    this.shown = found ? Object.fromEntries(Object.entries(drawings).map(([name, column]) => [name, column[row]])) : null;
  }

  /** The value of the field's cell in this row of the table. */
  value(row) {
    const { low, high, step } = this.shown;
    return clamp((Math.round(low / step) + this.match.fieldCells.level[row]) * step, low, high);
  }

  /** The field's value at a position as text, or null where it is blank. */
  textAt(x, y) {
    const { match, shown } = this;
    if (!shown || x < 0 || y < 0 || x >= match.width) return null;
    const cells = match.fieldCells.cell.subarray(shown.firstCell, shown.firstCell + shown.cells);
    const cell = Math.floor(y) * match.width + Math.floor(x);
    const found = lowerBound(cells, cell);
    return cells[found] === cell ? shortNumber(this.value(shown.firstCell + found), 6) : null;
  }

  /** The field with a pixel for each cell, or null if there is none. */
  picture() {
    const { match, shown } = this;
    if (!shown?.cells) return null;
    if (this.painted === shown.firstCell) return this.canvas;
    this.painted = shown.firstCell;
    this.canvas ??= makeCanvas(match.width, match.height);
    this.image ??= new ImageData(match.width, match.height);
    const pixels = new Uint32Array(this.image.data.buffer).fill(0);
    const palette = packColors(this.fieldColors);
    const last = palette.length - 1;
    for (let row = shown.firstCell; row < shown.firstCell + shown.cells; row++) {
      const share = shown.high > shown.low ? (this.value(row) - shown.low) / (shown.high - shown.low) : 0.5;
      pixels[match.fieldCells.cell[row]] = palette[Math.round(share * last)];
    }
    this.canvas.getContext("2d").putImageData(this.image, 0, 0);
    return this.canvas;
  }

  traceLines(context, camera) {
    const { lineEnds, stepsPerCell } = this.match;
    const { firstEnd = 0, ends = 0 } = this.shown ?? {};
    const place = (end) => [camera.x(lineEnds.x[end] / stepsPerCell), camera.y(lineEnds.y[end] / stepsPerCell)];
    for (let end = firstEnd; end < firstEnd + ends; end += 2) {
      const [from, to] = [place(end), place(end + 1)];
      if (from[0] === to[0] && from[1] === to[1]) {
        traceCircle(context, ...from, 1);
      } else {
        context.moveTo(...from);
        context.lineTo(...to);
      }
    }
  }
}

/** The key to one author's field, in the legend. */
class FieldKey {
  constructor(drawings) {
    const { label, fieldColors } = drawings;
    const [bands, stops] = [element("span"), fieldColors.map(([red, green, blue, alpha]) => `rgb(${red} ${green} ${blue} / ${alpha / 255})`)];
    bands.className = "bands";
    bands.style.background = `linear-gradient(to right, ${stops}), ${THEME.floor}`;
    Object.assign(this, { drawings, low: element("output"), high: element("output") });
    this.root = element("li", element("span", label), this.low, bands, this.high);
    this.root.className = "field-key";
  }

  update() {
    const { shown } = this.drawings;
    // It keeps its room, or the map would jump whenever a field came or went.
    this.root.style.visibility = shown?.cells ? "" : "hidden";
    for (const end of ["low", "high"]) setText(this[end], shown?.cells ? shortNumber(shown[end], 3) : "");
  }
}
