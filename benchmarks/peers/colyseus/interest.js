// Who sees what, which Colyseus leaves to the game.
const CELL = 6400;

export class Interest {
  constructor(script) {
    this.script = script;
    this.width = Math.floor(script.side / CELL) + 1;
    this.starts = new Int32Array(this.width ** 2 + 1);
    this.sorted = new Int32Array(script.entities);
    this.views = Array.from({ length: script.clients }, () => []);
    this.spare = [];
    this.stamps = new Int32Array(script.entities);
    this.stamp = 0;
  }

  // Calls show(client, entity, visible) for each entity that enters or leaves a view.
  update(tick, show) {
    const { clients, searchEvery, stillFor } = this.script;
    if (stillFor >= searchEvery) return;
    this.sort();
    const step = tick === 0 ? 1 : searchEvery;
    for (let client = tick % step; client < clients; client += step) this.search(client, show);
  }

  // A counting sort by cell, so that a row of cells is contiguous.
  sort() {
    const { starts, sorted, width, script: { x, y, entities } } = this;
    const cell = (entity) => ((y[entity] / CELL) | 0) * width + ((x[entity] / CELL) | 0);
    starts.fill(0);
    for (let entity = 0; entity < entities; entity++) starts[cell(entity)]++;
    for (let index = 1; index < starts.length; index++) starts[index] += starts[index - 1];
    for (let entity = 0; entity < entities; entity++) sorted[--starts[cell(entity)]] = entity;
  }

  search(client, show) {
    const { script, starts, sorted, stamps, width } = this;
    const radius = script.searchRadius, x = script.x[client], y = script.y[client];
    const line = (at) => Math.max(0, Math.min(width - 1, (at / CELL) | 0));
    const before = this.views[client], found = this.spare;
    const held = ++this.stamp, kept = ++this.stamp;
    for (const entity of before) stamps[entity] = held;
    let count = 0;
    for (let row = line(y - radius); row <= line(y + radius); row++) {
      const end = starts[row * width + line(x + radius) + 1];
      for (let index = starts[row * width + line(x - radius)]; index < end; index++) {
        const entity = sorted[index];
        if (!script.within(client, entity, radius)) continue;
        if (stamps[entity] !== held) show(client, entity, true);
        stamps[entity] = kept;
        found[count++] = entity;
      }
    }
    found.length = count;
    for (const entity of before) if (stamps[entity] === held) show(client, entity, false);
    this.views[client] = found;
    this.spare = before;
  }
}
