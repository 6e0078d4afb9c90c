// Small pictures that are drawn once and stamped many times.

function makeCanvas(width, height) {
  return Object.assign(document.createElement("canvas"), { width, height });
}

/** Gives a canvas one pixel for each of the screen's, and returns a context that draws in CSS pixels. */
function fitCanvas(canvas) {
  const width = Math.max(1, Math.round(canvas.clientWidth * devicePixelRatio));
  const height = Math.max(1, Math.round(canvas.clientHeight * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, canvas.clientWidth + 1, canvas.clientHeight + 1);
  return context;
}

/** [red, green, blue, alpha] colours as the pixels of an ImageData. */
function packColors(colors) {
  return new Uint32Array(Uint8Array.from(colors.flat()).buffer);
}

function sprite(reach, draw) {
  const side = 2 * Math.ceil(reach * devicePixelRatio);
  const canvas = makeCanvas(side, side);
  const context = canvas.getContext("2d");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, side / 2, side / 2);
  draw(context);
  return canvas;
}

function stamp(context, picture, x, y) {
  const side = picture.width / devicePixelRatio;
  if (!picture.bitmap) {
    // A canvas may change, so the browser would take a snapshot of it for each stamp.
    const copy = new OffscreenCanvas(picture.width, picture.height);
    copy.getContext("2d").drawImage(picture, 0, 0);
    picture.bitmap = copy.transferToImageBitmap();
  }
  context.drawImage(picture.bitmap, x - side / 2, y - side / 2, side, side);
}

function traceCircle(context, x, y, radius) {
  context.moveTo(x + radius, y);
  context.arc(x, y, radius, 0, 2 * Math.PI);
}

function traceCross(context, x, y, reach) {
  for (const slope of [1, -1]) {
    context.moveTo(x - reach, y - reach * slope);
    context.lineTo(x + reach, y + reach * slope);
  }
}

/** Strokes whatever `trace` adds to the path. */
function stroke(context, color, width, alpha, trace) {
  context.beginPath();
  trace();
  context.strokeStyle = color;
  context.lineWidth = width;
  context.globalAlpha = alpha;
  context.stroke();
  context.globalAlpha = 1;
}

function markerSprite(squad, radius) {
  const rim = clamp(radius / 4, 0.5, 2);
  return sprite(radius * 1.5 + rim + 1, (context) => {
    context.lineJoin = "round";
    stroke(context, "#fff", 2 * rim, 1, () => {
      for (const [x, y] of squad.marker) context.lineTo(x * radius, y * radius);
      context.closePath();
    });
    context.fillStyle = squad.color;
    context.fill();
  });
}

function badgeSprite({ color, letter }, radius) {
  return sprite(radius + 1.5, (context) => {
    stroke(context, "#fff", 2, 1, () => traceCircle(context, 0, 0, radius));
    context.fillStyle = color;
    context.fill();
    Object.assign(context, { fillStyle: "#fff", textAlign: "center", font: `700 ${radius * 1.5}px system-ui, sans-serif` });
    context.fillText(letter, 0, radius * 0.54);
  });
}

/** Walls, chasms and costly ground, a pixel for each cell, to lay over the floor and the scent. */
function terrainPicture(match) {
  const canvas = makeCanvas(match.width, match.height);
  const image = new ImageData(match.width, match.height);
  const pixels = new Uint32Array(image.data.buffer);
  const palette = packColors(THEME.terrain);
  match.terrain.cells.forEach((kind, cell) => (pixels[cell] = palette[kind]));
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}
