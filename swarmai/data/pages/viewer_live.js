// A match that arrives frame by frame. It answers the painter as a whole replay would, from the last few seconds.

const KEPT_FRAMES = 2 * THEME.trailTicks;
const ARRAYS = { uint8: Uint8Array, uint16: Uint16Array, uint32: Uint32Array, int32: Int32Array, float32: Float32Array };

function tablesOf(columns, buffers) {
  const tables = {};
  columns.forEach(([table, name, type], index) => {
    const { buffer, byteOffset, byteLength } = buffers[index];
    (tables[table] ??= {})[name] = new ARRAYS[type](buffer.slice(byteOffset, byteOffset + byteLength));
  });
  return tables;
}

/** Adds rows to a table, and drops those before a tick. */
function extend(table, rows, first = 0) {
  const old = lowerBound(table.tick, first);
  for (const name of Object.keys(table)) table[name] = [...table[name].slice(old), ...(rows?.[name] ?? [])];
}

class LiveMatch extends Match {
  constructor(facts) {
    super(facts);
    Object.assign(this, { past: [], now: 0, lastSeen: new Map(), sources: null });
    for (const table of [this.events, this.sightings]) extend(table, null, Infinity);
    for (const meter of this.zones.flatMap((zone) => zone.meters)) meter.counts = [0];
  }

  at(frame) {
    return this.past[Math.max(Math.floor(frame) - this.now + this.past.length - 1, 0)];
  }

  place(agent, time, axis) {
    const isForgotten = time <= this.now - this.past.length && this.lastSeen.has(agent);
    return isForgotten ? this.lastSeen.get(agent)[axis] : this.at(time).places[2 * agent + axis];
  }

  x(agent, time) {
    return this.place(agent, time, 0);
  }

  y(agent, time) {
    return this.place(agent, time, 1);
  }

  health(agent, frame) {
    return this.at(frame).health?.[agent] ?? 1;
  }

  alive(agent, frame) {
    return !Number.isNaN(this.health(agent, frame));
  }

  leads() {
    return false;
  }

  takeAgents(tick, agents) {
    const before = this.past.at(-1);
    for (let i = 0; before && i < agents.places.length; i++) {
      if (Number.isNaN(agents.places[i])) agents.places[i] = before.places[i];
      // No trail leads across the map to an agent that has wrapped round its edge.
      if (Math.abs(agents.places[i] - before.places[i]) > (i % 2 ? this.height : this.width) / 2) this.spawnsOf[i >> 1] = [tick];
    }
    if (tick === this.now) this.past.pop();
    for (let count = clamp(tick - this.now, 1, KEPT_FRAMES); count > 0; count--) this.past.push(agents);
    this.past.splice(0, Math.max(this.past.length - KEPT_FRAMES, 0));
    this.now = tick;
  }

  takeScores(tick, { zone, team, arrivals, held }) {
    this.zones.forEach(({ meters }, index) => {
      for (const meter of meters) {
        const row = zone.findLastIndex((one, at) => one === index && this.teams[team[at]] === meter.team);
        meter.counts[tick] = row < 0 ? meter.counts.at(-1) : (meter.timed ? held : arrivals)[row];
      }
    });
  }

  take(tick, { agents, events, sightings, points, scores, scent, ...replaced }) {
    sightings?.agent.forEach((agent, row) => {
      if (sightings.seen[row] === LOST && this.past.length) this.lastSeen.set(agent, [this.x(agent, this.now), this.y(agent, this.now)]);
    });
    this.takeAgents(tick, agents ?? { places: [] });
    extend(this.events, events, tick - THEME.rippleTicks);
    for (let row = this.events.tick.length - (events?.tick.length ?? 0); row < this.events.tick.length; row++) {
      if (this.events.kind[row] === KIND.spawn) this.spawnsOf[this.actor(row)] = [this.events.tick[row]];
      if (this.events.kind[row] === KIND.aim) this.aimsOf[this.actor(row)] = { tick: [0], target: [this.target(row)] };
    }
    if (sightings?.tick.length) extend(this.sightings, sightings, this.seenUpTo ?? 0);
    if (points?.tick.length) extend(this.points, points);
    if (scores) this.takeScores(tick, scores);
    Object.assign(this, replaced);
    if (replaced.map) Object.assign(this.terrain, { cells: this.map.terrain, made: this.terrain.made + 1 });
    if (scent) this.takeScent(tick, scent, replaced.map);
  }

  takeScent(tick, { logs, decades }, isNewMap) {
    const squad = this.squads.find((one) => one.scent && (!this.fog || [null, one.team].includes(this.team)));
    if (!squad) return;
    if (isNewMap || !this.scent) this.scent = new ScentPicture(new Scent(this, squad));
    const { scent } = this.scent;
    logs.forEach((log, cell) => (scent.values[scent.index(cell % this.width, cell / this.width)] = Math.exp(log)));
    squad.scent.decades = decades[0];
    scent.frame++;
    this.scent.update();
  }
}
