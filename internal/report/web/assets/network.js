// The network: its controls, its link to the page's time, and what the pointer is on.

function drawNetwork(host, network, time) {
  const state = { layer: network.layers[0], frame: 0, showPath: true, pathFormed: true };
  const key = element("div");
  const stage = createStage(network, (context, camera) => paintNetwork(context, camera, network, state));
  const timed = network.layers.filter((layer) => layer.times.length > 1);
  const label = signal("");
  const follow = () => {
    const times = state.layer?.times ?? [];
    const frame = nearestIndex(times, time.shown.get());
    const now = times[frame] ?? (timed.length ? time.shown.get() : Infinity);
    const pathFormed = !(now < network.pathTime[0]);
    const changed = frame !== state.frame || pathFormed !== state.pathFormed;
    Object.assign(state, { frame, pathFormed });
    label.set(momentText(now));
    return changed;
  };
  const showLayer = () => {
    const { layer } = state;
    if (timed.length) time.useFrames(layer.times.length ? layer.times : timed[0].times);
    follow();
    host.style.setProperty("--path-shown", `var(--${pathColourName(layer)})`);
    if (!layer) return;
    const bar = colourBar(layer.colouring, layerPalette(layer), host.clientWidth);
    if (timed.length && !layer.times.length) bar.append("; the same at all times");
    key.replaceChildren(bar);
  };
  const refresh = () => {
    showLayer();
    stage.repaint();
  };
  host.append(networkControls(network, state, stage, refresh), stage.element, key);
  if (network.path.length) time.clock.opening ??= timed[0]?.times.find((moment) => moment >= network.pathTime[0]);
  for (const { times } of timed) time.clock.cover(times[0], times.at(-1));
  showLayer();
  if (timed.length) host.append(createPlayer(time.clock, label));
  stage.mount((place, reach) => describeMark(network, state, place, reach));
  time.shown.watch(() => follow() && stage.repaint());
  theme.dark.watch(refresh);
}

function layerPalette(layer) {
  return theme.palettes[layer.colouring.scale % RGB][theme.dark.get() ? DARK : LIGHT];
}

function networkControls(network, state, stage, refresh) {
  const controls = element("div", { className: "controls" });
  if (network.layers.length > 1) {
    const choice = element("select", {}, ...network.layers.map((layer) => element("option", {}, layer.name)));
    choice.onchange = () => {
      state.layer = network.layers[choice.selectedIndex];
      refresh();
    };
    controls.append(element("label", {}, "Colour by", choice));
  }
  if (network.path.length) {
    const box = element("input", { type: "checkbox", checked: true });
    box.onchange = () => {
      state.showPath = box.checked;
      refresh();
    };
    controls.append(element("label", {}, box, swatch("var(--path-shown)", ""), "First path"));
  }
  const button = (text, title, factor) =>
    element("button", { title, ariaLabel: title, onclick: () => stage.zoom(factor) }, text);
  controls.append(
    element(
      "span",
      { className: "zoom" },
      button("+", "Zoom in (or Ctrl and wheel; drag to pan)", 2),
      button("−", "Zoom out", 0.5),
    ),
  );
  return controls;
}

// Describes the nearest mark of the kind that is coloured, if one is within reach of the place.
function describeMark(network, { layer, frame }, [x, y], reach) {
  const onNodes = layer?.onNodes ?? true;
  const marks = onNodes ? network.nodes : network.edges;
  let [nearest, least] = [-1, (reach * UNIT) ** 2];
  for (let i = 0; i < marks.length; i += 4) {
    const dx = marks[i + 2] - marks[i],
      dy = marks[i + 3] - marks[i + 1];
    const px = x * UNIT - marks[i],
      py = y * UNIT - marks[i + 1];
    const along = clamp((px * dx + py * dy) / (dx * dx + dy * dy || 1), 0, 1);
    const distance = (px - along * dx) ** 2 + (py - along * dy) ** 2;
    if (distance < least) [nearest, least] = [i / 4, distance];
  }
  if (nearest < 0) return null;
  const wire = (node) => network.pieceWire[node] ?? node;
  const named = (node) => network.electrodes[node]?.name ?? node;
  let name = onNodes
    ? `wire ${wire(nearest)}`
    : `junction ${nearest}, of wires ${wire(network.a[nearest])} and ${wire(network.b[nearest])}`;
  if (network.arrowheads.length) name = `${named(network.a[nearest])} → ${named(network.b[nearest])}`;
  return [
    network.cellSide ? "" : name,
    layer && describeValue(layer, (frame * marks.length) / 4 + nearest),
    layer?.times.length ? "at " + momentText(layer.times[frame]) : "",
  ];
}
