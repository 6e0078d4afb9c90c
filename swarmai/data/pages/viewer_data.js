// Unpacks what viewer_data.py packed, and answers questions about one match. The page has set DATA.

const THEME = DATA.theme;
const TICKS_PER_SECOND = DATA.ticksPerSecond;
const KIND = Object.fromEntries(DATA.kinds.map((name, index) => [name, index]));
const UNSIGNED = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array };

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const seconds = (ticks) => (ticks / TICKS_PER_SECOND).toFixed(1);

/** The first index of a sorted array whose value is at least `value`. */
function lowerBound(sorted, value) {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

async function unpackColumn({ size, float, base64 }) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Response(packed).body.pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const count = planes.length / size;
  const values = new UNSIGNED[size](count);
  for (let i = 0, value = 0; i < count; i++) {
    let zigzag = 0;
    for (let plane = 0; plane < size; plane++) zigzag |= planes[plane * count + i] << (8 * plane);
    values[i] = value = (value + ((zigzag >>> 1) ^ -(zigzag & 1))) | 0;
  }
  return float ? new Float32Array(values.buffer) : values;
}

async function unpackTable(table) {
  const entries = Object.entries(table).map(async ([name, column]) => [name, await unpackColumn(column)]);
  return Object.fromEntries(await Promise.all(entries));
}

/** The map at one frame. `made` counts the changes that are in it. */
class Terrain {
  constructor(match) {
    Object.assign(this, { match, cells: match.map.terrain.slice(), made: 0 });
  }

  /** Returns whether anything changed. */
  seek(frame) {
    const { changes, map, width } = this.match;
    const due = lowerBound(changes.tick, frame + 1);
    if (due === this.made) return false;
    if (due < this.made) [this.cells, this.made] = [map.terrain.slice(), 0];
    for (; this.made < due; this.made++) this.cells[changes.y[this.made] * width + changes.x[this.made]] = changes.kind[this.made];
    return true;
  }
}

class Match {
  static async unpack({ tables, ...facts }) {
    for (const [name, table] of Object.entries(tables)) facts[name] = await unpackTable(table);
    for (const { scent } of facts.squads) if (scent) scent.steps = await unpackTable(scent.steps);
    for (const zone of facts.zones) {
      for (const name of ["rows", "outline"]) zone[name] = await unpackTable(zone[name]);
      for (const meter of zone.meters) meter.counts = await unpackColumn(meter.counts);
    }
    return new this(facts);
  }

  constructor(facts) {
    Object.assign(this, facts);
    this.frames = this.ticks + 1;
    this.squadOf = [];
    for (const squad of this.squads) {
      squad.first = this.squadOf.length;
      squad.end = squad.first + squad.count;
      for (let agent = squad.first; agent < squad.end; agent++) this.squadOf.push(squad);
    }
    this.count = this.squadOf.length;
    this.routesOf = this.squadOf.map(() => []);
    for (let row = 0, start = 0; row < this.routes.tick.length; row++) {
      const end = start + this.routes.length[row];
      this.routesOf[this.routes.agent[row]].push({ tick: this.routes.tick[row], until: this.routes.until[row], start, end });
      start = end;
    }
    this.aimsOf = this.squadOf.map(() => ({ tick: [], target: [] }));
    this.spawnsOf = this.squadOf.map(() => []);
    this.terrain = new Terrain(this);
    this.events.kind.forEach((kind, row) => {
      if (kind === KIND.spawn) this.spawnsOf[this.actor(row)]?.push(this.events.tick[row]);
      if (kind !== KIND.aim) return;
      this.aimsOf[this.actor(row)]?.tick.push(this.events.tick[row]);
      this.aimsOf[this.actor(row)]?.target.push(this.target(row));
    });
  }

  alive(agent, frame) {
    return !Number.isNaN(this.tracks.health[agent * this.frames + frame]);
  }

  fallen(agent, frame) {
    return frame >= this.squadOf[agent].enter && !this.alive(agent, frame);
  }

  /** The frame in which its latest life began. */
  birth(agent, frame) {
    return this.spawnsOf[agent][lowerBound(this.spawnsOf[agent], frame + 1) - 1] ?? this.squadOf[agent].enter;
  }

  /** Each team's points, or "" if the match has none. */
  score(frame) {
    const { tick, team, points } = this.points;
    const last = lowerBound(tick, frame + 1) - 1;
    const of = (index) => (last < 0 ? 0 : (points[team.lastIndexOf(index, last)] ?? 0));
    return tick.length ? this.teams.map((name, index) => `${name} ${+of(index).toPrecision(6)}`).join(" : ") : "";
  }

  /** A coordinate at a time that may fall between frames. An agent waits at its start, and stays where it died. */
  coordinate(track, agent, time) {
    const frame = Math.floor(time);
    const at = agent * this.frames + frame;
    const ahead = time > frame ? (track[at + 1] - track[at]) * (time - frame) : 0;
    return (track[at] + ahead + 0.5) / this.stepsPerCell;
  }

  x(agent, time) {
    return this.coordinate(this.tracks.x, agent, time);
  }

  y(agent, time) {
    return this.coordinate(this.tracks.y, agent, time);
  }

  health(agent, frame) {
    return this.tracks.health[agent * this.frames + frame] || 0;
  }

  state(agent, frame) {
    return this.tracks.state[agent * this.frames + frame] & (DATA.leaderBit - 1);
  }

  leads(agent, frame) {
    return this.tracks.state[agent * this.frames + frame] >= DATA.leaderBit;
  }

  survivors(squad, frame) {
    let count = 0;
    for (let agent = squad.first; agent < squad.end; agent++) count += this.alive(agent, frame);
    return count;
  }

  /** The route that an agent follows at a frame, if any. */
  route(agent, frame) {
    const route = this.routesOf[agent].findLast((planned) => planned.tick <= frame);
    return route && frame <= route.until ? route : null;
  }

  /** The agent that it is aiming at in a frame, or -1. */
  aim(agent, frame) {
    const { tick, target } = this.aimsOf[agent];
    return target[lowerBound(tick, frame + 1) - 1] ?? -1;
  }

  /** The rows of a table whose tick is from `first` to `last`. */
  *rows(table, first, last) {
    for (let row = lowerBound(table.tick, first); table.tick[row] <= last; row++) yield row;
  }

  /** Whether an event is worth stopping for. */
  notable(row) {
    if (this.events.kind[row] === KIND.spawn) return this.events.tick[row] > 0;
    return [KIND.hit, KIND.kill, KIND.message, KIND.end].includes(this.events.kind[row]);
  }

  // Agents are stored as id + 1 in events, so that nobody is 0.
  actor(row) {
    return this.events.agent[row] - 1;
  }

  target(row) {
    return this.events.other[row] - 1;
  }

  name(agent) {
    return agent < 0 ? "nobody" : `${this.squadOf[agent].name} #${agent}`;
  }

  describe(row) {
    const [actor, target, value] = [this.name(this.actor(row)), this.name(this.target(row)), this.events.value[row]];
    switch (this.events.kind[row]) {
      case KIND.shot:
        return `${actor} fires at ${target}`;
      case KIND.hit:
        return `${actor} hits ${target} for ${+value.toPrecision(3)}`;
      case KIND.kill:
        return this.actor(row) < 0 ? `${target} dies` : `${actor} kills ${target}`;
      case KIND.message:
        return `${actor} to ${this.target(row) < 0 ? "its squad" : target}: ${DATA.messages[Math.floor(value)]}`;
      case KIND.end:
        return this.outcome;
      case KIND.spawn:
        return this.notable(row) ? `${actor} enters` : null;
      case KIND.state:
      case KIND.aim:
        return null;
      default: {
        const agents = [this.actor(row), this.target(row)].filter((agent) => agent >= 0).map((agent) => this.name(agent));
        return [agents.join(" to "), this.kinds[this.events.kind[row]]].filter(Boolean).join(": ");
      }
    }
  }
}
