
// Names reach the page through textContent and fillText alone, so they are never markup.

const PALETTE = ["#3f6fd8", "#e0802b", "#2fa37c", "#cf4f6b", "#8a63d2", "#1e9bb8", "#a8892a",
                 "#c75bb0", "#6b9a35", "#a5694b", "#5561a8", "#d4573b"];
const GREY = "#8d96a8", FIRST_ROWS = 12, MORE_ROWS = 200;

const byId = (id) => document.getElementById(id);
const micros = (time) => duration(1000 * time);
const percent = (part, whole) => `${whole ? Math.round(100 * part / whole) : 0}%`;
const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const sum = (rows, key) => rows.reduce((total, row) => total + row[key], 0);

function add(parent, tag, text = "", className = "") {
  const node = Object.assign(document.createElement(tag), {textContent: text, className});
  return parent.appendChild(node);
}

/** The texts in order of their time, each with its colour. */
function colourTexts(totals) {
  const times = new Map();
  for (const {name, us} of totals) times.set(name, (times.get(name) ?? 0) + us);
  const names = [...times.keys()].sort((a, b) => times.get(b) - times.get(a));
  return new Map(names.map((name, rank) => [name, PALETTE[rank % PALETTE.length]]));
}

function addSwatch(node, colour) {
  node.prepend(Object.assign(document.createElement("span"), {className: "swatch"}));
  node.firstChild.style.background = colour;
}

function showHeading({starts, devices, notes, verdict}) {
  const programs = [...new Set(starts.map((start) => start.program))].join(", ");
  const ranks = starts.reduce((most, start) => Math.max(most, start.ranks), 1);
  document.title = `${programs}: Pleiad trace`;
  byId("program").textContent = programs;
  byId("about").textContent = [
    "Pleiad trace", ranks > 1 && counted(ranks, "rank"),
    starts.length > 1 && counted(starts.length, "start"),
    ...new Set(devices.map((device) => device.model))].filter(Boolean).join(" \u00b7 ");
  for (const note of [verdict, ...notes].filter(Boolean)) add(byId("notes"), "li", note);
}

function showAnswers(figures) {
  const {shares, elapsed_us: elapsed, transfer_us: moving, path_us: path} = figures;
  const [reason, share] = Object.entries(shares).slice(1).sort((a, b) => b[1] - a[1])[0];
  const answers = [
    ["Elapsed", micros(elapsed), counted(figures.tasks, "task")],
    ["Moved between devices", amount(figures.bytes), counted(sum(figures.links, "count"), "transfer")],
    ["Transfer time hidden", moving ? percent(figures.hidden_us, moving) : "\u2013",
     moving ? `${micros(figures.hidden_us)} of ${micros(moving)}` : "nothing moved"],
    ["Workers in use", percent(shares.tasks, 1), `${percent(share, 1)} idle for ${reason}`],
    ["Critical path", micros(path),
     `${percent(path, elapsed)} of the time, ${counted(figures.path_steps, "step")}`]];
  for (const [title, value, detail] of answers) {
    const card = add(byId("answers"), "div");
    add(card, "dt", title);
    add(card, "dd", value);
    add(card, "dd", detail);
  }
}

/** `describe(row)` gives its name, colour, further cells, and the [fraction, colour]s of its bar. */
function showTable(title, meaning, heads, rows, describe) {
  if (!rows.length) return;
  const section = add(byId("tables"), "section");
  add(section, "h2", title);
  add(section, "p", meaning);
  const table = add(section, "table"), head = add(table, "tr"), more = add(section, "button");
  for (const text of [...heads, ""]) add(head, "th", text);
  let shown = 0;
  const showRows = (count) => {
    for (const row of rows.slice(shown, shown += count)) {
      const {name, colour, cells, bar} = describe(row), line = add(table, "tr");
      const first = Object.assign(add(line, "td", name, "name"), {title: name});
      if (colour) addSwatch(first, colour);
      for (const cell of cells) add(line, "td", cell);
      const track = add(add(line, "td", "", "share"), "div");
      for (const [fraction, background] of bar)
        Object.assign(add(track, "span").style, {width: `${100 * fraction || 0}%`, background});
    }
    more.hidden = shown >= rows.length;
    more.textContent = `${number(rows.length - shown)} more`;
  };
  more.onclick = () => showRows(MORE_ROWS);
  showRows(FIRST_ROWS);
}

function showTables({operations, labels, devices, links, path}, colours) {
  const total = (rows, palette, cells) => (row) => {
    const colour = palette.get(row.name) ?? GREY;
    return {name: row.name, colour, bar: [[row.us / rows[0].us, colour]],
            cells: [...cells(row), number(row.count), micros(row.us)]};
  };
  showTable("Operations", "The time of their tasks, on each device.",
            ["Operation", "Device", "Tasks", "Time"], operations,
            total(operations, colours.name, (row) => [row.device]));
  showTable("Links", "A transfer is hidden while the device at either end computes.",
            ["Link", "Moved", "Time", "Speed", "Hidden"], links, (link) => ({
    name: link.name,
    cells: [amount(link.bytes), micros(link.us),
            link.us ? `${amount(1e6 * link.bytes / link.us)}/s` : "", percent(link.hidden_us, link.us)],
    bar: [[link.hidden_us / link.us, "var(--hidden)"]]}));
  showTable("Devices", "In use is busy workers over workers. Moving is the time in which a device " +
            "only sends or receives data.",
            ["Device", "Workers", "In use", "Any task", "Moving", "Neither"], devices, (device) => {
    const times = [device.computing_us, device.moving_us, device.idle_us];
    const whole = times[0] + times[1] + times[2], use = device.busy_us / device.workers / whole;
    return {name: `${device.name} (${device.model})`,
            cells: [number(device.workers), percent(use || 0, 1), ...times.map(micros)],
            bar: [[use, "var(--computing)"], [times[1] / whole, "var(--moving)"]]};
  });
  showTable("Critical path", "The chain of dependent tasks and transfers that took longest.",
            ["Operation or link", "Steps", "Time"], path, total(path, colours.name, () => []));
  showTable("Labels", "The time of their tasks, with the labels inside them.",
            ["Label", "Tasks", "Time"], labels, total(labels, colours.label, () => []));
}

function showTip(found, event, texts) {
  const tip = byId("tip");
  tip.hidden = !found;
  if (!found) return;
  const {lane, i} = found, size = lane.sizes[i];
  const extent = lane.isLink ? `, ${amount(size)}` : size > 1 ? `, ${size} threads` : "";
  tip.replaceChildren();
  for (const line of [texts[lane.names[i]][0], texts[lane.labels[i]][0], lane.name,
                      `${duration(lane.time[i])}${extent}, from ${duration(lane.start[i])}`,
                      lane.critical[i] ? "on the critical path" : ""])
    if (line) add(tip, "div", line);
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 4)}px`;
}

/** Each device's workers, then the links that leave it; a GPU's links from a host come first. */
function showLanes({figures, texts, lanes: described}, colours) {
  const lanes = described.map((lane) => new Lane(lane));
  const isUpload = ({from, to}) => figures.devices[to].is_gpu && !figures.devices[from].is_gpu;
  const place = (lane) => (isUpload(lane) ? 3 * lane.to : 3 * lane.from + 1 + lane.isLink);
  lanes.sort((a, b) => place(a) - place(b));
  let looks, byLabel, onlyCritical, picked = null;
  const look = (lane, i) =>
    looks[(byLabel ? lane.labels : lane.names)[i]][onlyCritical && !lane.critical[i] ? 1 : 0];
  const end = 1000 * figures.starts.reduce((most, start) => Math.max(most, start.to_us), 0);
  const view =
    new LaneView(byId("lanes"), end, look, (found, event) => showTip(found, event, texts));
  const isPicked = (text) => texts[text][0] === picked || (text > 0 && isPicked(texts[text][1]));

  const update = () => {
    const palette = colours[byId("colouring").value];
    byLabel = palette === colours.label;
    onlyCritical = byId("critical").checked;
    looks = texts.map(([caption], text) => [picked !== null && !isPicked(text), true].map(
      (dimmed) => ({caption, colour: palette.get(caption) ?? GREY, dimmed})));
    byId("legend").replaceChildren();
    for (const [name, colour] of [...palette].slice(0, 2 * PALETTE.length)) {
      const button = Object.assign(add(byId("legend"), "button", name), {title: name});
      addSwatch(button, colour);
      button.setAttribute("aria-pressed", name === picked);
      button.onclick = () => { picked = name === picked ? null : name; update(); };
    }
    view.lanes = lanes.filter((lane) => lane.count || byId("unused").checked);
    view.draw();
  };
  byId("colouring").onchange = () => { picked = null; update(); };
  byId("colouring").parentNode.hidden = !figures.labels.length;
  byId("unused-choice").hidden = lanes.every((lane) => lane.count);
  byId("critical").onchange = byId("unused").onchange = update;
  byId("reset").onclick = () => view.show(0, view.end);
  update();
  return view;
}

addEventListener("DOMContentLoaded", () => {
  const data = JSON.parse(byId("data").textContent), {figures} = data;
  const colours = {name: colourTexts(figures.operations), label: colourTexts(figures.labels)};
  showHeading(figures);
  showAnswers(figures);
  showTables(figures, colours);
  byId("lanes").view = showLanes(data, colours);
});
