// Draws one moment of a match, layer by layer.

const MAX_RADIUS = 1000; // pixels, which bounds the memory of a sprite
const TRAIL_SEGMENTS = 2000; // for all agents together, so that a crowd costs no more than this

class Painter {
  constructor(match, camera, drawings) {
    this.drawings = drawings;
    this.match = match;
    this.camera = camera;
    this.spriteScale = null;
  }

  paint(time, layers, visibility, scentPicture, selected) {
    this.visibility = visibility;
    this.context = fitCanvas(this.camera.canvas);
    this.time = time;
    this.frame = Math.floor(time);
    this.line = clamp(this.camera.scale / 9, 1, 3);
    this.crowded = this.match.count > THEME.crowd;
    if (this.terrainShown !== this.match.terrain.made) this.terrain = terrainPicture(this.match);
    this.terrainShown = this.match.terrain.made;
    this.makeSprites();
    this.locateAgents();

    this.background(scentPicture);
    if (layers.has("zones")) this.zones();
    this.deaths();
    if (layers.has("routes")) this.routes(selected);
    if (layers.has("trails")) this.trails();
    this.lines();
    if (layers.has("aims")) this.aims();
    if (selected !== null && visibility.watched[selected] && this.frame >= visibility.since[selected]) this.selection(selected);
    this.ghosts();
    this.agents();
    if (layers.has("shots")) this.shots();
    if (layers.has("health")) this.health();
    if (layers.has("states")) this.states();
  }

  radius(squad) {
    return Math.max(squad.radius * this.camera.scale, this.crowded ? 2 : THEME.minRadius);
  }

  makeSprites() {
    const scale = `${this.camera.scale} ${devicePixelRatio}`;
    if (scale === this.spriteScale) return;
    this.spriteScale = scale;
    const marker = (squad) => markerSprite(squad, Math.min(this.radius(squad), MAX_RADIUS));
    this.markers = new Map(this.match.squads.map((squad) => [squad, marker(squad)]));
    const radius = clamp(this.camera.scale / 3, this.crowded ? 3 : 4, 8);
    this.badges = THEME.states.map((state) => state.letter && badgeSprite(state, radius));
  }

  /** The living agents in or near the view, with their places on the canvas. */
  locateAgents() {
    const { match, camera, time } = this;
    this.visible = [];
    match.squadOf.forEach((squad, agent) => {
      if (!this.visibility.sees(agent)) return;
      const [x, y, radius] = [camera.x(match.x(agent, time)), camera.y(match.y(agent, time)), this.radius(squad)];
      const margin = 2 * radius + 6 * camera.scale;
      if (x < -margin || y < -margin || x > camera.width + margin || y > camera.height + margin) return;
      this.visible.push({ agent, squad, x, y, radius });
    });
  }

  background(scentPicture) {
    const { context, camera, match } = this;
    const box = [camera.left, camera.top, match.width * camera.scale, match.height * camera.scale];
    context.fillStyle = THEME.floor;
    context.fillRect(...box);
    if (scentPicture) {
      context.imageSmoothingEnabled = scentPicture.detail > 1;
      context.drawImage(scentPicture.canvas, ...box);
    }
    context.imageSmoothingEnabled = camera.scale * devicePixelRatio < 1;
    for (const picture of [...this.drawings.map((drawn) => drawn.picture()), this.terrain, this.visibility.canvas]) {
      if (picture) context.drawImage(picture, ...box);
    }
    // A crowd snaps to whole pixels, where stamping is a plain copy.
    context.imageSmoothingEnabled = !this.crowded;
  }

  zones() {
    const { context, camera, match } = this;
    for (const zone of match.zones) paintZoneArea(context, camera, zone, this.line);
    for (const zone of match.zones) paintZoneLabel(context, camera, zone, this.frame);
  }

  /** Enemies where they were last seen. */
  ghosts() {
    const { context, camera, match } = this;
    const remembered = this.visibility.remembered();
    context.save();
    Object.assign(context, { font: "10px system-ui, sans-serif", textAlign: "center", fillStyle: THEME.ink });
    Object.assign(context, { strokeStyle: "#fff", lineWidth: 2.5, lineJoin: "round" });
    for (const [agent, frame] of remembered) {
      const [squad, x, y] = [match.squadOf[agent], camera.x(match.x(agent, frame)), camera.y(match.y(agent, frame))];
      context.globalAlpha = THEME.ghost;
      stamp(context, this.markers.get(squad), x, y);
      context.globalAlpha = 1;
      const age = `${Math.floor((this.frame - frame) / TICKS_PER_SECOND)} s ago`;
      if (remembered.length > THEME.maxAges) continue;
      for (const write of ["strokeText", "fillText"]) context[write](age, x, y + 1.5 * this.radius(squad) + 10);
    }
    context.restore();
  }

  deaths() {
    const { context, camera, match, frame } = this;
    for (const squad of match.squads) {
      stroke(context, squad.color, this.thinLine(1), 0.6, () => {
        for (let agent = squad.first; agent < squad.end; agent++) {
          if (!match.fallen(agent, frame) || !this.visibility.watched[agent]) continue;
          traceCross(context, camera.x(match.x(agent, frame)), camera.y(match.y(agent, frame)), this.radius(squad) * 0.8);
        }
      });
    }
  }

  /** The rest of an agent's route, from the cell that is nearest to it. */
  traceRoute(agent, route) {
    const { context, camera, match } = this;
    const { x, y } = match.routeCells;
    const [hereX, hereY] = [match.x(agent, this.time), match.y(agent, this.time)];
    const distance = (cell) => (x[cell] + 0.5 - hereX) ** 2 + (y[cell] + 0.5 - hereY) ** 2;
    let nearest = route.start;
    for (let cell = route.start; cell < route.end; cell++) if (distance(cell) < distance(nearest)) nearest = cell;
    // From the goal backwards, so that the dashes stand still while the agent moves.
    for (let cell = route.end - 1; cell > nearest; cell--) {
      const straight = x[cell - 1] + x[cell + 1] === 2 * x[cell] && y[cell - 1] + y[cell + 1] === 2 * y[cell];
      if (straight && cell < route.end - 1 && cell > nearest + 1) continue;
      context.lineTo(camera.x(x[cell] + 0.5), camera.y(y[cell] + 0.5));
    }
    context.lineTo(camera.x(hereX), camera.y(hereY));
  }

  routes(selected) {
    this.context.setLineDash(this.crowded ? [] : [3 * this.line, 2.5 * this.line]);
    const { match, frame } = this;
    let room = THEME.crowd; // more routes than this are slow to draw and cannot be read
    match.squadOf.forEach((squad, agent) => {
      const route = this.visibility.owns(squad) && match.alive(agent, frame) && match.route(agent, frame);
      if (!route || (room-- <= 0 && agent !== selected)) return;
      stroke(this.context, squad.color, this.thinLine(0.8), this.crowded ? 0.3 : 0.6, () => this.traceRoute(agent, route));
    });
    this.context.setLineDash([]);
  }

  /** Lines of one screen pixel take a much faster path through a browser's rasteriser. */
  thinLine(share) {
    return this.crowded ? 1 / devicePixelRatio : this.line * share;
  }

  traceTrail(agent, from, to, spacing) {
    const { context, camera, match } = this;
    const visit = (time) => context.lineTo(camera.x(match.x(agent, time)), camera.y(match.y(agent, time)));
    from = Math.max(from, this.visibility.since[agent], match.birth(agent, this.frame));
    if (to <= from) return;
    context.moveTo(camera.x(match.x(agent, from)), camera.y(match.y(agent, from)));
    // Corners stay on whole multiples of the spacing, or the trail would wriggle as time passes.
    for (let time = Math.ceil(from / spacing) * spacing; time < to; time += spacing) visit(time);
    visit(to);
  }

  trails() {
    const [ticks, parts] = this.crowded ? [THEME.trailTicks / 3, 1] : [THEME.trailTicks, 3];
    const spacing = Math.max(2, Math.ceil((ticks * this.visible.length) / TRAIL_SEGMENTS));
    for (const squad of this.match.squads) {
      const members = this.visible.filter((seen) => seen.squad === squad);
      for (let part = 0; part < parts; part++) {
        const to = this.time - (ticks * part) / parts;
        const trace = () => members.forEach(({ agent }) => this.traceTrail(agent, to - ticks / parts, to, spacing));
        stroke(this.context, squad.color, this.thinLine(1), 0.5 * (1 - part / parts), trace);
      }
    }
  }

  lines() {
    const { context, camera } = this;
    context.lineCap = "round";
    for (const drawn of this.drawings) {
      stroke(context, drawn.color, this.thinLine(1.2), 1, () => drawn.traceLines(context, camera));
    }
    context.lineCap = "butt";
  }

  /** A thin line to each target, which is bold for its first cell. */
  aims() {
    const { context, camera, match, visibility } = this;
    for (const { agent, squad, x, y } of this.visible.slice(0, THEME.crowd)) {
      const target = match.aim(agent, this.frame);
      if (target < 0 || !visibility.owns(squad) || !visibility.sees(target)) continue;
      const [right, down] = [camera.x(match.x(target, this.time)) - x, camera.y(match.y(target, this.time)) - y];
      const stub = Math.min((0.8 * camera.scale) / Math.hypot(right, down), 1);
      for (const [share, width, alpha] of [[1, 1, THEME.aimAlpha], [stub, this.line, 1]]) {
        stroke(context, squad.color, width, alpha, () => {
          context.moveTo(x, y);
          context.lineTo(x + share * right, y + share * down);
        });
      }
    }
  }

  ring(x, y, radius, color, width, alpha = 1) {
    stroke(this.context, color, width, alpha, () => traceCircle(this.context, x, y, radius));
  }

  agents() {
    // The smallest squads go on top, or a lone target would vanish under its hunters.
    for (const { squad, x, y } of this.visible.sort((a, b) => b.squad.count - a.squad.count)) {
      stamp(this.context, this.markers.get(squad), x, y);
    }
    for (const { agent, x, y, radius } of this.visible) {
      if (this.match.leads(agent, this.frame)) this.ring(x, y, radius * 1.3 + 2.5, THEME.gold, 2);
    }
    this.ripples(KIND.spawn, THEME.quiet, 1);
  }

  /** Rings that spread from recent events of one kind. */
  ripples(kind, color, cells) {
    const { match, camera } = this;
    for (const row of match.rows(match.events, Math.max(this.time - THEME.rippleTicks, 1), this.frame)) {
      const agent = kind === KIND.hit ? match.target(row) : match.actor(row);
      if (match.events.kind[row] !== kind || !this.visibility.watched[agent]) continue;
      const age = (this.time - match.events.tick[row]) / THEME.rippleTicks;
      const radius = this.radius(match.squadOf[agent]) + 2 + age * cells * camera.scale;
      const [x, y] = [camera.x(match.x(agent, this.time)), camera.y(match.y(agent, this.time))];
      this.ring(x, y, radius, color, this.thinLine(1.2), 1 - age);
    }
  }

  shots() {
    const { context, camera, match } = this;
    const { agent, x, y, dx, dy } = match.shots;
    const steps = match.stepsPerCell;
    for (const row of match.rows(match.shots, this.frame, this.frame)) {
      if (!this.visibility.owns(match.squadOf[agent[row]]) && !this.visibility.seesCell(x[row] / steps, y[row] / steps)) continue;
      const [stepX, stepY] = [dx[row] * camera.scale, dy[row] * camera.scale];
      const headX = camera.x(x[row] / steps) + stepX * (this.time - this.frame);
      const headY = camera.y(y[row] / steps) + stepY * (this.time - this.frame);
      stroke(context, match.squadOf[agent[row]].color, this.line, 0.55, () => {
        context.moveTo(headX - 1.5 * stepX, headY - 1.5 * stepY);
        context.lineTo(headX, headY);
      });
      this.ring(headX, headY, this.line * 0.7, match.squadOf[agent[row]].color, this.line * 1.4);
    }
    this.ripples(KIND.hit, THEME.red, 0.6);
  }

  health() {
    const { context } = this;
    for (const { agent, squad, x, y, radius } of this.visible) {
      const share = this.match.health(agent, this.frame) / squad.health;
      if (!(share < 1)) continue;
      const [width, height] = [Math.max(2.6 * radius, this.crowded ? 6 : 12), clamp(radius / 2, 2, 5)];
      const [left, top] = [x - width / 2, y - radius * 1.3 - height - 3];
      context.fillStyle = "#fff";
      context.fillRect(left - 1, top - 1, width + 2, height + 2);
      context.fillStyle = THEME.lostHealth;
      context.fillRect(left, top, width, height);
      context.fillStyle = share > THEME.lowHealth ? THEME.green : THEME.red;
      context.fillRect(left, top, width * Math.max(share, 0), height);
    }
  }

  states() {
    for (const { agent, x, y, radius } of this.visible) {
      const badge = this.badges[this.match.state(agent, this.frame)];
      if (badge) stamp(this.context, badge, x + radius + 3, y + radius + 2);
    }
    this.ripples(KIND.message, THEME.gold, 2);
  }

  selection(agent) {
    const { context, camera, match, time } = this;
    const squad = match.squadOf[agent];
    stroke(context, squad.color, 1, 0.8, () => this.traceTrail(agent, 0, time, 2));
    const [x, y] = [camera.x(match.x(agent, time)), camera.y(match.y(agent, time))];
    this.ring(x, y, this.radius(squad) * 1.3 + 6, "#fff", 4);
    this.ring(x, y, this.radius(squad) * 1.3 + 6, THEME.ink, 1.5);
  }

  /** The agent drawn nearest to a point of the canvas, if one is within a fingertip of it. */
  agentAt(point) {
    let [found, least] = [null, 14];
    for (const { agent, x, y, radius } of this.visible ?? []) {
      const gap = Math.hypot(x - point.x, y - point.y) - radius;
      if (gap < least) [found, least] = [agent, gap];
    }
    return found;
  }
}
