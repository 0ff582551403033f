// Replication by @colyseus/schema, with a StateView for each client.
// Usage: node main.js SCRIPT [--check]
import { parse } from "node:path";
import { parseArgs } from "node:util";
import { Decoder, Encoder, StateView, schema, t } from "@colyseus/schema";
import { Interest } from "./interest.js";
import { FIELDS, SLOTS, Script } from "./script.js";

const { values: { check }, positionals: [path] } = parseArgs({
  options: { check: { type: "boolean" } },
  allowPositionals: true,
});
const script = new Script(path);

// One flat structure, so that an entity is one change tree. Its fields are in the script's order.
const coordinate = script.side < 2 ** 16 ? t.uint16 : t.uint32;
const fields = {
  x: coordinate(), y: coordinate(), z: t.int16(),
  vx: t.int16(), vy: t.int16(), vz: t.int16(),
  yaw: t.uint16(), pitch: t.uint16(), roll: t.uint16(),
  health: t.uint16(), mana: t.uint16(), stamina: t.uint16(),
  trait0: t.uint8(), trait1: t.uint8(), trait2: t.uint8(), trait3: t.uint8(),
  action: t.uint8(),
};
for (let slot = 0; slot < SLOTS; slot++) {
  fields[`item${slot}`] = t.uint32();
  fields[`kind${slot}`] = t.uint16();
}
const names = Object.keys(fields);
const Entity = schema(fields, "Entity");
const State = schema({ entities: t.map(Entity).view() }, "State");

// One buffer takes every view's patch in a tick.
Encoder.BUFFER_SIZE = 16 * 1024 * 1024;
const state = new State();
const encoder = new Encoder(state);
const entities = Array.from({ length: script.entities }, () => new Entity());
const views = Array.from({ length: script.clients }, () => new StateView());
const interest = new Interest(script);

// A field that was never written stays undefined and is not sent. Clients read it as 0.
function write(entity, field, value) {
  entities[entity][names[field]] = value;
}

function show(client, entity, visible) {
  if (visible) views[client].add(entities[entity]);
  else views[client].remove(entities[entity]);
}

// The calls that SchemaSerializer in @colyseus/core 0.18 makes in getFullState and applyPatches.
// Byte 0 of each message is the room protocol's code.
function fullStates() {
  const shared = { offset: 1 };
  encoder.encodeAll(shared);
  return views.map((view) => encoder.encodeAllView(view, shared.offset, { ...shared }));
}

function patches() {
  const cursor = { offset: 1 };
  encoder.encode(cursor);
  const sharedOffset = cursor.offset;
  const messages = views.map((view) => encoder.encodeView(view, sharedOffset, cursor));
  encoder.discardChanges();
  return messages;
}

// Scans the whole world, so that the grid is not trusted.
function difference(client, held) {
  const isHeld = new Uint8Array(script.entities);
  for (const [key, copy] of held) {
    const entity = parseInt(key, 36);
    isHeld[entity] = 1;
    if (!script.within(client, entity, script.staleRadius)) return "kept an entity out of view";
    if (names.some((name, field) => (copy[name] ?? 0) !== script.rows[entity * FIELDS + field])) {
      return "differs from the server";
    }
  }
  const lacks = (flag, entity) => !flag && script.within(client, entity, script.viewRadius);
  return isHeld.some(lacks) ? "lacks an entity in view" : null;
}

function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

script.play(write);
entities.forEach((entity, id) => state.entities.set(id.toString(36), entity));
encoder.discardChanges();
const decoders = check ? fullStates().map((message) => {
  const decoder = new Decoder(new State());
  decoder.decode(message, { offset: 1 });
  return decoder;
}) : [];

const times = [];
const allTicks = script.warmUpTicks + script.ticks;
let sent = 0, largest = 0, seen = 0;
for (let tick = 0; tick < allTicks; tick++) {
  script.play(write);
  const start = cpuMs();
  interest.update(tick, show);
  const messages = patches();
  const elapsed = cpuMs() - start;
  if (tick >= script.warmUpTicks) {
    times.push(elapsed);
    messages.forEach(({ length }, client) => {
      sent += length;
      largest = Math.max(largest, length);
      seen += interest.views[client].length;
    });
  }
  decoders.forEach((decoder, client) => {
    decoder.decode(messages[client], { offset: 1 });
    const fault = difference(client, decoder.state.entities);
    if (!fault) return;
    console.error(`check failed: tick ${tick + 1}: client ${client} ${fault}`);
    process.exit(1);
  });
}

if (check) console.error(`check passed: ${script.clients} clients, ${allTicks} ticks`);
times.sort((a, b) => a - b);
const percentile = (percent) => +times[Math.ceil((times.length * percent) / 100) - 1].toFixed(3);
const mean = (total) => +(total / script.ticks / script.clients).toFixed(1);
console.log(JSON.stringify({
  peer: "colyseus",
  workload: parse(path).name,
  replicate_ms: percentile(50),
  replicate_p99_ms: percentile(99),
  bytes_per_client: mean(sent),
  largest_datagram: largest,
  entities_in_view: mean(seen),
  ticks: script.ticks,
}));
