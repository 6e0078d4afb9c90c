// Zones and their meters, from what zones.py worked out.

const ZONE_LABEL = { row: 15, padding: 4, bar: 36, longestName: 16, roomForText: 520 };

const meterShare = (meter, frame) => Math.min(meter.counts[frame] / meter.needed, 1);

function meterText(meter, frame) {
  const count = meter.counts[frame];
  return meter.timed ? `${seconds(count)}/${+seconds(meter.needed)} s` : `${count}/${meter.needed} arrived`;
}

function shortName(name) {
  const letters = [...name];
  return letters.length > ZONE_LABEL.longestName ? `${letters.slice(0, ZONE_LABEL.longestName - 1).join("")}…` : name;
}

function paintZoneArea(context, camera, { color, outline: { x, y }, rows }, lineWidth) {
  context.beginPath();
  for (let end = 0; end < rows.x.length; end += 2) {
    context.rect(camera.x(rows.x[end]), camera.y(rows.y[end]), camera.scale * (rows.x[end + 1] - rows.x[end]), camera.scale);
  }
  Object.assign(context, { fillStyle: color, globalAlpha: THEME.zoneTint });
  context.fill();
  stroke(context, color, lineWidth, 1, () => {
    for (let end = 0; end < x.length; end += 2) {
      context.moveTo(camera.x(x[end]), camera.y(y[end]));
      context.lineTo(camera.x(x[end + 1]), camera.y(y[end + 1]));
    }
  });
}

/** The zone's name and meters: above it if there is room, or else below, or else inside. */
function paintZoneLabel(context, camera, { name, box, meters }, frame) {
  const [left, top, right, bottom] = [camera.x(box[0]), camera.y(box[1]), camera.x(box[2]), camera.y(box[3])];
  if (right < 0 || bottom < 0 || left > camera.width || top > camera.height) return;
  const label = (meter, at) => (camera.width < ZONE_LABEL.roomForText ? "" : `${shortName(meter.team)} ${meterText(meter, at)}`);
  context.font = "600 11px system-ui, sans-serif";
  // Sized for the last frame, so that it stands still.
  const widths = meters.map((meter) => ZONE_LABEL.bar + context.measureText(label(meter, meter.counts.length - 1)).width);
  const width = Math.max(context.measureText(shortName(name)).width, ...widths) + 2 * ZONE_LABEL.padding;
  const height = (meters.length + 1) * ZONE_LABEL.row + ZONE_LABEL.padding;
  const x = clamp((left + right - width) / 2, 2, camera.width - width - 2);
  const y = [top - height - 3, bottom + 3].find((place) => place >= 0 && place + height <= camera.height) ?? Math.max(top, 0) + 3;
  context.fillStyle = "#ffffffd9";
  context.beginPath();
  context.roundRect(x, y, width, height, 4);
  context.fill();
  context.fillStyle = THEME.ink;
  context.fillText(shortName(name), x + ZONE_LABEL.padding, y + ZONE_LABEL.row - 2);
  context.font = "11px system-ui, sans-serif";
  meters.forEach((meter, index) => {
    const base = y + (index + 2) * ZONE_LABEL.row - 2;
    for (const [color, share] of [[THEME.lostHealth, 1], [meter.color, meterShare(meter, frame)]]) {
      context.fillStyle = color;
      context.fillRect(x + ZONE_LABEL.padding, base - 7, ZONE_LABEL.bar * share, 6);
    }
    context.fillStyle = THEME.ink;
    context.fillText(label(meter, frame), x + ZONE_LABEL.bar + 2 * ZONE_LABEL.padding, base);
  });
}
