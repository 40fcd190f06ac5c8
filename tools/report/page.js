// Text from the trace enters the page only as text nodes.
"use strict";
const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  if (className) element.className = className;
  return element;
}

function scaled(value, step, units) {
  let unit = 0;
  for (value = Number(value); value >= step && unit + 1 < units.length; unit++) value /= step;
  return `${value.toFixed(!unit ? 0 : value < 100 ? 2 : 1)} ${units[unit]}`;
}
const duration = nanoseconds => scaled(nanoseconds, 1000, ["ns", "us", "ms", "s"]);
const size = bytes => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
const count = value => Number(value).toLocaleString("en-US");
const percent = (part, whole) => `${(whole ? 100 * part / whole : 0).toFixed(1)}%`;

function showSummary() {
  for (const line of data.summary.split("\n").filter(Boolean)) {
    const label = line.slice(0, data.label_width).trim(), text = line.slice(data.label_width);
    add(byId("summary"), "dt", label);
    add(byId("summary"), "dd", text, label === "Lost" && text !== "nothing" ? "loss" : "");
  }
}

// A column is [title, field, how to show it]; those that the rows lack are left out.
function showList(name, rows, columns) {
  const table = byId(name);
  byId(`${name}-section`).hidden = !rows.length;
  table.replaceChildren();
  columns = columns.filter(([, field]) => rows.some(row => row[field]));
  const header = add(table, "tr");
  for (const [title] of columns) add(header, "th", title);
  for (const row of rows) {
    const line = add(table, "tr");
    for (const [, field, show] of columns) add(line, "td", row[field] === null ? "-" : show(row[field]));
  }
}
const imbalance = ["Imbalance", "imbalance_percent", value => `${value.toFixed(1)}%`];

function showFunctions(event) {
  showList("functions", data.functions.filter(row => row.event === event), [
    ["Self", "self_ns", duration], ["Total", "total_ns", duration], ["Calls", "calls", count],
    ["Cut", "cut", count], ["Self samples", "self_samples", count],
    ["Total samples", "total_samples", count], imbalance, ["Function", "function", String]]);
}

// ---- Flame graph ----

const ROW_HEIGHT = 18, NARROWEST = 0.0008;
let flame, root, zoomed;

// Boxes come after those they hold, so a box's children are the ones waiting a level deeper.
function buildTree({boxes, total}) {
  const waiting = [];
  for (const [depth, name, width, cut] of [...boxes, [-1, "all", total, 0]]) {
    const box = {depth: depth + 1, name, total: width, cut, children: waiting[depth + 2] ?? []};
    waiting[depth + 2] = [];
    for (const child of box.children) child.parent = box;
    (waiting[depth + 1] ??= []).push(box);
  }
  return waiting[0][0];
}

function colourOf(name) {
  let hash = 0;
  for (const character of name) hash = (hash * 31 + character.codePointAt(0)) % 9973;
  return `hsl(${12 + hash % 38} 90% ${64 + hash % 11}%)`;
}

function describe(box) {
  const cost = flame.unit === "ns" ? duration(box.total) : `${count(box.total)} ${flame.unit}`;
  return `${cost}, ${percent(box.total, root.total)}${box.cut ? `, ${count(box.cut)} cut` : ""}: ${box.name}`;
}

function matches(box) {
  const wanted = byId("search").value.toLowerCase();
  return wanted !== "" && box !== root && box.name.toLowerCase().includes(wanted);
}

function drawBox(box, left, width) {
  const element = add(byId("flame"), "div", width > 0.015 ? box.name : "", "box");
  element.classList.toggle("outer", box.depth < zoomed.depth);
  element.classList.toggle("cut", box.cut > 0);
  element.classList.toggle("match", matches(box));
  Object.assign(element.style, {
    left: `${100 * left}%`, width: `${100 * width}%`, top: `${box.depth * ROW_HEIGHT}px`,
    backgroundColor: colourOf(box.name)});
  element.title = describe(box);
  element.onmouseenter = () => byId("flame-detail").textContent = element.title;
  element.onclick = () => drawFlame(box);
}

function matchedTotal() {
  let total = 0;
  for (const pending = [root]; pending.length;) {
    const box = pending.pop();
    if (matches(box)) total += box.total;
    else pending.push(...box.children);
  }
  return total;
}

function drawFlame(focus) {
  zoomed = focus;
  byId("flame").replaceChildren();
  for (let box = focus.parent; box; box = box.parent) drawBox(box, 0, 1);
  let deepest = 0;
  for (const pending = [[focus, 0]]; pending.length;) {
    let [box, left] = pending.pop();
    drawBox(box, left, box.total / focus.total);
    deepest = Math.max(deepest, box.depth);
    for (const child of box.children) {
      if (child.total / focus.total >= NARROWEST) pending.push([child, left]);
      left += child.total / focus.total;
    }
  }
  byId("flame").style.height = `${(deepest + 1) * ROW_HEIGHT}px`;
  byId("reset").disabled = focus === root;
  byId("matched").value = byId("search").value && `${percent(matchedTotal(), root.total)} matched`;
}

function chooseFlame(index) {
  flame = data.flames[index];
  drawFlame(root = buildTree(flame));
  showFunctions(flame.event);
}

function showFlames() {
  byId("flame-section").hidden = false;
  for (const {event} of data.flames) add(byId("event"), "option", event);
  byId("event").onchange = () => chooseFlame(byId("event").selectedIndex);
  byId("search").oninput = () => drawFlame(zoomed);
  byId("reset").onclick = () => drawFlame(root);
  chooseFlame(0);
}

// ---- Timeline ----

const levelOf = character => character.charCodeAt(0) - 64; // above 0 if there are events

function paintLane(canvas, columns, highest) {
  const blue = getComputedStyle(document.body).getPropertyValue("--blue");
  const brush = Object.assign(canvas, {width: columns.length, height: 1}).getContext("2d");
  [...columns].forEach((character, x) => {
    const strength = 0.25 + 0.65 * (levelOf(character) / highest) ** 2;
    brush.fillStyle = character === "!" ? "#f5a623" : `rgb(${blue} / ${strength})`;
    if (character !== " ") brush.fillRect(x, 0, 1, 1);
  });
}

function showTimeline({from, column, lanes}) {
  const grid = byId("timeline"), length = column * lanes[0].columns.length;
  const highest = Math.max(...lanes.map(lane => Math.max(...[...lane.columns].map(levelOf))));
  byId("timeline-section").hidden = false;
  const dense = grid.classList.toggle("dense", lanes.length > 30);
  for (const [index, lane] of lanes.entries()) {
    const name = lane.streams > 1 ? `${lane.streams} streams from ${lane.name}` : lane.name;
    add(grid, "div", dense && index % 10 ? "" : name, "lane-name").title = name;
    const track = add(grid, "div", "", "lane");
    paintLane(add(track, "canvas"), lane.columns, highest);
    for (const end of new Set(lane.ends))
      add(track, "i", "", lane.cut ? "end cut" : "end").style.left =
          `max(3px, ${100 * Math.min(1, (end - from) / length)}%)`;
    track.onmousemove = ({clientX}) => {
      const time = from + (clientX - track.getBoundingClientRect().left) / track.clientWidth * length;
      byId("timeline-detail").textContent = `At ${duration(time)}. ${count(lane.events)} events, ` +
          `the last at ${duration(lane.ends[1])}; ${count(lane.cut)} spans cut: ${name}`;
    };
  }
  add(grid, "div");
  const axis = add(grid, "div", "", "axis");
  for (let i = 0; i <= 4; i++) add(axis, "span", duration(from + length * i / 4));
}

// ---- Message matrix ----

function showMatrix({ranks, per_cell: perCell, cells}) {
  const table = byId("matrix"), side = Math.ceil(ranks / perCell), measure = +byId("measure").value;
  const label = i => i % Math.ceil(side / 16) ? "" : i * perCell;
  const range = i => perCell > 1 ? `${i * perCell}-${Math.min(ranks, (i + 1) * perCell) - 1}` : i;
  byId("matrix-section").hidden = false;
  byId("measure").onchange = () => showMatrix(data.matrix);
  table.replaceChildren();
  table.style.setProperty("--side", `${side > 16 ? 11 : 24}px`);
  for (let y = -1; y < side; y++) {
    const row = add(table, "tr");
    add(row, "th", y < 0 ? "" : label(y));
    for (let x = 0; x < side; x++) add(row, y < 0 ? "th" : "td", y < 0 ? label(x) : "");
  }
  const most = Math.max(1, ...cells.map(cell => cell[2 + measure]));
  for (const [y, x, ...values] of cells) {
    const cell = table.rows[y + 1].cells[x + 1];
    cell.style.background = `rgb(var(--blue) / ${0.2 + 0.8 * values[measure] / most})`;
    cell.title = `${range(y)} to ${range(x)}: ${count(values[0])} messages, ${size(values[1])}, ` +
        `${duration(values[2])} sending and receiving`;
    cell.onmouseenter = () => byId("matrix-detail").textContent = cell.title;
  }
}

showSummary();
if (data.flames.length) showFlames();
if (data.timeline.lanes.length) showTimeline(data.timeline);
if (data.matrix.cells.length) showMatrix(data.matrix);
showList("collectives", data.collectives.map(row => ({...row, name: `${row.operation} ${row.group}`})), [
  ["Time", "time_ns", duration], ["Calls", "calls", count], ["Sent", "sent_bytes", size],
  ["Received", "received_bytes", size], imbalance, ["Operation and group", "name", String]]);
