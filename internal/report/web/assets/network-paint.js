// Paints wires, junctions, electrodes and the path. A mark is xa, ya, xb, yb; equal ends make a dot.

const UNIT = 65535;

// Categories take every hue.
const pathColourName = (layer) => (layer?.colouring.scale === CATEGORICAL ? "ink" : "path");

function paintNetwork(context, camera, network, { layer, frame, showPath, pathFormed }) {
  const { faint, soft, metal } = theme.colours;
  const path = theme.colours[pathColourName(layer)];
  camera = { ...camera, squares: network.cellSide > 0 };
  const spacing = network.spacing * camera.scale;
  const line = clamp(0.12 * spacing, 0.5, 2.4);
  const dot = clamp(0.42 * spacing, 1.1, 11);
  const plain = (marks, colour, lineWidth, dotWidth) =>
    paintSegments(context, camera, marks, null, colour, lineWidth, dotWidth);
  const coloured = (marks, codes, widths) => {
    const palette = layerPalette(layer);
    for (const { code, members, prominence } of byProminence(codes, layer.colouring.scale)) {
      paintSegments(context, camera, marks, members, cssColour(palette, code), ...widths(prominence ** 2));
    }
  };
  const paintLayer = () => {
    const marks = layer.onNodes ? network.nodes : network.edges;
    const codes = layer.codes.subarray((frame * marks.length) / 4, ((frame + 1) * marks.length) / 4);
    if (layer.onNodes)
      return coloured(marks, codes, () => [
        1.3 * line,
        network.cellSide ? network.cellSide * camera.scale + 0.5 : 1.3 * dot,
      ]);
    if (!layer.traced) return coloured(marks, codes, (weight) => [line * (0.8 + 1.4 * weight), dot * (0.6 + weight)]);
    const [lines, lineCodes] = stretches(network, codes);
    coloured(joined(lines, marks), joined(lineCodes, codes), (weight) => [
      line * (0.7 + 0.7 * weight),
      dot * (0.55 + 0.4 * weight),
    ]);
  };
  const onNodes = layer?.onNodes;
  if (layer && !onNodes && network.wired) plain(network.nodes, faint, Math.min(line, 1.5), dot);
  if ((onNodes || !layer) && !network.wired) plain(network.edges, faint, Math.min(line, 1), dot);
  if (!layer) plain(network.nodes, soft, line, dot);
  // Beneath the colours, the path and the electrodes show as outlines. Among many marks they must lie on top.
  const large = network.nodes.length > 4 * 5000;
  const pathOnTop = large || (network.wired && (onNodes || !layer));
  const paintPath = () =>
    showPath &&
    pathFormed &&
    plain(network.path, path, pathOnTop || (network.wired && !layer.traced) ? 2.2 : 2.2 * line + 4, 0);
  const paintElectrodes = () => {
    for (const { marks } of network.electrodes)
      plain(marks, metal, 1.2 * line + 2.4 * network.boldness, 1.3 * dot + 1 + 5 * network.boldness);
  };
  if (!pathOnTop) paintPath();
  if (!large) paintElectrodes();
  if (layer) paintLayer();
  if (layer && !onNodes && !network.wired) plain(network.nodes, soft, line, 0.55 * dot);
  plain(network.arrowheads, soft, line, 0);
  if (pathOnTop) paintPath();
  if (large) paintElectrodes();
  labelElectrodes(context, camera, network);
}

// Groups the marks by code, with those that should end up on top last.
function byProminence(codes, scale) {
  const groups = Array.from({ length: MISSING + 1 }, (_, code) => {
    const level = code / TOP_CODE;
    return { code, members: [], prominence: code === MISSING ? 0 : ([level, Math.abs(2 * level - 1)][scale] ?? 0.5) };
  });
  for (let i = 0; i < codes.length; i++) groups[codes[i]].members.push(i);
  return groups.reverse().sort((a, b) => a.prominence - b.prominence);
}

// Paints the given members of the marks, or all. Dots too small to look round are squares.
function paintSegments(context, camera, marks, members, colour, lineWidth, dotWidth) {
  const scale = camera.scale / UNIT;
  const radius = dotWidth / 2;
  const count = members?.length ?? marks.length / 4;
  const outside = (a, b, room) => Math.max(a, b) < -radius || Math.min(a, b) > room + radius;
  Object.assign(context, {
    strokeStyle: colour,
    fillStyle: colour,
    lineWidth,
    lineCap: lineWidth > 1.5 ? "round" : "butt",
  });
  context.beginPath();
  for (let k = 0, lines = 0; k < count; k++) {
    const i = 4 * (members ? members[k] : k);
    const xa = camera.left + marks[i] * scale,
      ya = camera.top - marks[i + 1] * scale;
    const xb = camera.left + marks[i + 2] * scale,
      yb = camera.top - marks[i + 3] * scale;
    if (outside(xa, xb, camera.width) || outside(ya, yb, camera.height)) continue;
    if (xa !== xb || ya !== yb) {
      context.moveTo(xa, ya);
      context.lineTo(xb, yb);
      if (++lines % MARKS_PER_PATH) continue;
      context.stroke();
      context.beginPath();
    } else if (dotWidth < 2 || camera.squares) context.fillRect(xa - radius, ya - radius, 2 * radius, 2 * radius);
    else {
      const disc = new Path2D();
      disc.arc(xa, ya, radius, 0, 2 * Math.PI);
      context.fill(disc);
    }
  }
  context.stroke();
}

// Each label takes the first place beside its electrode that is free, or is left out.
function labelElectrodes(context, camera, { electrodes }) {
  const height = 18;
  const taken = [];
  Object.assign(context, {
    font: FONT,
    textBaseline: "middle",
    textAlign: "center",
    lineWidth: 1,
    strokeStyle: theme.colours.ink,
  });
  for (const { name, at } of electrodes) {
    const [x, y] = [camera.left + at[0] * camera.scale, camera.top - at[1] * camera.scale];
    if (x < 0 || y < 0 || x > camera.width || y > camera.height) continue;
    const width = textWidth([name]) + 12;
    const place = [-20, 20, -40, 40]
      .map((rise) => [clamp(x, width / 2, camera.width - width / 2), y + rise, width])
      .find(
        ([left, top]) =>
          top > height / 2 &&
          top < camera.height - height / 2 &&
          taken.every(
            (other) => Math.abs(other[0] - left) > (other[2] + width) / 2 || Math.abs(other[1] - top) > height,
          ),
      );
    if (!place) continue;
    taken.push(place);
    context.stroke(new Path2D(`M${x} ${y}L${place[0]} ${place[1]}`));
    context.fillStyle = theme.colours.ink;
    context.beginPath();
    context.roundRect(place[0] - width / 2, place[1] - height / 2, width, height, 5);
    context.fill();
    context.fillStyle = theme.colours.stage;
    context.fillText(name, place[0], place[1] + 0.5);
  }
}
