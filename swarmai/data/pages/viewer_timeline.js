// The slider: a lane for each match, with its squads' health and its events.

const LANE_HEIGHT = 44;
const LANE_GAP = 4;
const AXIS_HEIGHT = 13;
const LANE_MARGIN = 8;

class Timeline {
  constructor(root, matches, clock) {
    Object.assign(this, { root, matches, clock });
    this.canvas = root.querySelector("canvas");
    this.playhead = root.querySelector("#playhead");
    this.tip = root.querySelector("#tip");
    root.style.height = `${matches.length * (LANE_HEIGHT + LANE_GAP) + AXIS_HEIGHT}px`;
    root.ariaValueMax = clock.end;
    new ResizeObserver(() => this.draw()).observe(root);

    const point = (event) => {
      const box = root.getBoundingClientRect();
      const tick = Math.round(clamp(this.tickAt(event.clientX - box.left), 0, clock.end));
      if (root.hasPointerCapture(event.pointerId)) clock.seek(tick);
      this.showTip(tick, Math.floor((event.clientY - box.top) / (LANE_HEIGHT + LANE_GAP)));
    };
    root.addEventListener("pointerdown", (event) => {
      root.setPointerCapture(event.pointerId);
      point(event);
    });
    root.addEventListener("pointermove", point);
    root.addEventListener("pointerleave", () => (this.tip.hidden = true));
  }

  x(tick) {
    return LANE_MARGIN + (tick / Math.max(this.clock.end, 1)) * (this.width - 2 * LANE_MARGIN);
  }

  tickAt(x) {
    return ((x - LANE_MARGIN) / (this.width - 2 * LANE_MARGIN)) * this.clock.end;
  }

  update() {
    const frame = Math.floor(this.clock.time);
    this.playhead.style.left = `${this.x(this.clock.time)}px`;
    this.root.ariaValueNow = frame;
    this.root.ariaValueText = `${seconds(frame)} seconds`;
  }

  showTip(tick, lane) {
    const match = this.matches[clamp(lane, 0, this.matches.length - 1)];
    const reach = this.tickAt(LANE_MARGIN + 4);
    const rows = [...match.rows(match.events, tick - reach, tick + reach)].filter((row) => match.describe(row));
    rows.sort((a, b) => (match.events.kind[b] === KIND.kill) - (match.events.kind[a] === KIND.kill));
    const line = (row) => `${seconds(match.events.tick[row])} s  ${match.describe(row)}`;
    const lines = rows.slice(0, 4).sort((a, b) => a - b).map(line);
    if (rows.length > 4) lines.push(`and ${rows.length - 4} more`);
    setText(this.tip, lines.join("\n") || `${seconds(tick)} s`);
    this.tip.hidden = false;
    this.tip.style.left = `${clamp(this.x(tick) - this.tip.offsetWidth / 2, 0, this.width - this.tip.offsetWidth)}px`;
  }

  draw() {
    const context = fitCanvas(this.canvas);
    this.width = this.canvas.clientWidth;
    context.font = "11px system-ui, sans-serif";
    for (const match of this.matches) {
      context.fillStyle = THEME.floor;
      context.beginPath();
      context.roundRect(0, 0, this.x(match.ticks) + LANE_MARGIN, LANE_HEIGHT, 6);
      context.fill();
      context.fillStyle = THEME.quiet;
      context.fillText(this.matches.length > 1 ? match.title : "health and events", LANE_MARGIN + 4, LANE_HEIGHT - 13);
      this.drawEvents(context, match);
      for (const squad of match.squads.filter((one) => !one.neutral)) this.drawSquad(context, match, squad);
      for (const meter of match.zones.flatMap((zone) => zone.meters)) this.drawMeter(context, match, meter);
      context.translate(0, LANE_HEIGHT + LANE_GAP);
    }
    this.drawAxis(context);
    this.update();
  }

  drawEvents(context, match) {
    for (const [kind, color] of [[KIND.shot, THEME.lostHealth], [KIND.message, THEME.gold], [KIND.hit, THEME.red]]) {
      const columns = new Set();
      match.events.kind.forEach((found, row) => found === kind && columns.add(Math.round(this.x(match.events.tick[row]))));
      context.fillStyle = color;
      for (const x of columns) context.fillRect(x - 0.5, LANE_HEIGHT - 7, 1.5, 6);
    }
  }

  /** A line from frame `first` to the end, through the heights that `y` gives. */
  drawCurve(context, match, color, first, y) {
    if (first > match.ticks) return;
    const spacing = Math.max(1, Math.floor(this.tickAt(LANE_MARGIN + 1)));
    stroke(context, color, 1.5, 0.9, () => {
      for (let frame = first; frame < match.ticks; frame += spacing) context.lineTo(this.x(frame), y(frame));
      context.lineTo(this.x(match.ticks), y(match.ticks));
    });
  }

  drawMeter(context, match, meter) {
    const y = (frame) => 5 + (1 - meterShare(meter, frame)) * (LANE_HEIGHT - 14);
    context.setLineDash([3, 2]);
    if (meter.counts.at(-1)) this.drawCurve(context, match, meter.color, Math.max(lowerBound(meter.counts, 1) - 1, 0), y);
    context.setLineDash([]);
  }

  drawSquad(context, match, squad) {
    const y = (frame) => {
      let health = 0;
      for (let agent = squad.first; agent < squad.end; agent++) health += match.health(agent, frame);
      // Each squad is a little lower than the last, so that lines at full health do not hide each other.
      const offset = (match.squads.indexOf(squad) % 4) * 1.5;
      return 5 + offset + (1 - clamp(health / (squad.count * squad.health) || 0, 0, 1)) * (LANE_HEIGHT - 19);
    };
    this.drawCurve(context, match, squad.color, squad.enter, y);
    const deaths = [];
    for (let frame = squad.enter + 1; frame <= match.ticks; frame++) {
      if (match.survivors(squad, frame) < match.survivors(squad, frame - 1)) deaths.push(frame);
    }
    stroke(context, squad.color, 1.5, 1, () => {
      let last = -Infinity;
      for (const frame of deaths) {
        if (this.x(frame) - last < 6) continue;
        last = this.x(frame);
        traceCross(context, last, y(frame), 3);
      }
    });
  }

  drawAxis(context) {
    const least = this.tickAt(LANE_MARGIN + 56) / TICKS_PER_SECOND;
    const step = [1, 2, 5, 10, 20, 30, 60, 120, 300].find((choice) => choice >= least) ?? Math.ceil(least / 600) * 600;
    context.fillStyle = THEME.quiet;
    for (let time = 0; time * TICKS_PER_SECOND <= this.clock.end; time += step) {
      const [label, x] = [`${time} s`, this.x(time * TICKS_PER_SECOND)];
      const { width } = context.measureText(label);
      context.fillText(label, clamp(x - width / 2, 0, this.width - width), AXIS_HEIGHT - 3);
    }
  }
}
