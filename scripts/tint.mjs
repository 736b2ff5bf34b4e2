// Compiles the given WGSL files with Tint, and fails on any error or warning. See scripts/tint.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { create } from "webgpu";

// Dawn's null backend compiles shaders without a GPU.
const gpu = create(["backend=null"]);
const device = await (await gpu.requestAdapter()).requestDevice();

async function complaints(code) {
  device.pushErrorScope("validation");
  const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
  await device.popErrorScope();
  return messages.map(({ lineNum, type, message }) => `line ${lineNum}: ${type}: ${message}`);
}

const divergent = `@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) lane: u32) {
  if lane == 0 { return; }
  workgroupBarrier();
}`;
if ((await complaints(divergent)).length === 0) {
  throw new Error("Tint accepted a divergent barrier, so it checks nothing");
}

const files = process.argv.slice(2);
let rejected = 0;
for (const file of files) {
  const found = await complaints(readFileSync(file, "utf8"));
  found.forEach((complaint) => console.error(`${basename(file)}, ${complaint}`));
  rejected += Number(found.length > 0);
}
console.log(`Tint accepted ${files.length - rejected} of ${files.length} shaders`);
process.exit(rejected === 0 ? 0 : 1);
