// Reads a workload's script. ../script.py has the format.
import { readFileSync } from "node:fs";

export const SLOTS = 16;
export const FIELDS = 17 + 2 * SLOTS;

const HEADER = [
  "side", "clients", "entities", "warmUpTicks", "ticks",
  "viewRadius", "searchEvery", "searchRadius", "staleRadius",
];

export class Script {
  constructor(path) {
    this.words = new Int32Array(new Uint8Array(readFileSync(path)).buffer);
    HEADER.forEach((name, index) => (this[name] = this.words[index]));
    this.at = HEADER.length;
    this.rows = new Int32Array(this.entities * FIELDS);
    this.x = new Int32Array(this.entities);
    this.y = new Int32Array(this.entities);
    this.stillFor = 0; // ticks since anything moved
  }

  // Applies the next frame, and calls write(entity, field, value) for each change.
  play(write) {
    const { words } = this;
    this.stillFor++;
    for (let count = words[this.at++]; count > 0; count--) {
      const entity = words[this.at++], field = words[this.at++], value = words[this.at++];
      this.rows[entity * FIELDS + field] = value;
      if (field === 0) this.x[entity] = value;
      if (field === 1) this.y[entity] = value;
      if (field < 2) this.stillFor = 0;
      write(entity, field, value);
    }
  }

  within(a, b, radius) {
    const dx = this.x[a] - this.x[b], dy = this.y[a] - this.y[b];
    return dx * dx + dy * dy <= radius * radius;
  }
}
