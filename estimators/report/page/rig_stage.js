// What lies around a rig: the grid or the ground, the world's axes, and the names.

// The plane that says most in the present view: {normal, level}. It is `solid` if wheels roll on it. A plane that would
// be seen edge-on gives way to a backdrop.
function gridPlaneOf(rig, pose, camera, box, step) {
    const ground = rig.ofKind("ground")[0];
    const square = (axis, level) => ({normal: Vec.axis(axis), level});
    const facing = Vec.nearestAxis(camera.toward), upAxis = Vec.nearestAxis(camera.up);
    let plane;
    if (ground) {
        const normal = pose.vectors[ground.directions[0]];
        plane = {normal, level: Vec.dot(normal, pose.vectors[ground.places[0]]), solid: true};
    } else if (rig.flatAxis !== null) {
        plane = square(rig.flatAxis, box[rig.flatAxis][0]);
    } else {
        const sign = camera.up[upAxis], lowest = sign * box[upAxis][sign > 0 ? 0 : 1];
        const nearZero = lowest >= 0 && lowest < rig.size / 4;
        plane = square(upAxis, nearZero ? 0 : sign * step / 2 * Math.floor(2 * lowest / step));
    }
    if (Math.abs(Vec.dot(plane.normal, camera.toward)) > 0.08)
        return plane;
    const behind = box[facing][camera.toward[facing] > 0 ? 0 : 1];
    return {...square(facing, behind), backdrop: true, floor: plane.solid && plane};
}

// The part of a plane that lies under the points: two directions in it, the range along each, and its corners.
function gridPatchOf({normal, level}, points, step) {
    const index = Vec.nearestAxis(normal) === 0 ? 1 : 0;
    const first = Vec.unit(Vec.add(Vec.axis(index), normal, -normal[index])), turned = Vec.cross(normal, first);
    const directions = [first, Vec.scale(turned, Math.sign(turned[Vec.nearestAxis(turned)]))];
    const ranges = directions.map(direction =>
        extent(points.map(point => Vec.dot(point, direction))).map((end, i) => end + (i ? 0.6 : -0.6) * step));
    const at = (a, b) => Vec.add(Vec.add(Vec.scale(normal, level), directions[0], a), directions[1], b);
    const [[a, b], [c, d]] = ranges;
    return {directions, ranges, at, corners: [at(a, c), at(b, c), at(b, d), at(a, d)]};
}

// `points` are what the grid is to lie under, and `span` about how far the view reaches.
function rigGridOf(rig, pose, camera, points, span) {
    const [zero, next] = roundTicks(0, span, 9), step = next - zero;
    const plane = gridPlaneOf(rig, pose, camera, Vec.box(points), step);
    const floor = plane.floor && gridPatchOf(plane.floor, points, step);
    return {step, plane, patch: gridPatchOf(plane, points, step), floor};
}

// A grid line's coordinate stands at its end that is lower on the screen, or else farther left.
function numberGridLine(pen, ends, value) {
    const [near, far] = [...ends].sort((a, b) => b[1] - a[1] + 0.01 * (a[0] - b[0]));
    const [, along] = Flat.frame(near, far), [x, y] = along([-10, 0]);
    const align = Math.abs(x - near[0]) < 6 ? "center" : x < near[0] ? "right" : "left";
    write(pen, numberText(value, 9), x, y, align, COLORS.muted);
}

// A close view gets only the lines near it.
function paintGridLines(pen, camera, {step, plane, patch: {directions, ranges, at}}, numbered) {
    const MOST = 60; // on either side
    directions.forEach((direction, k) => {
        const middle = Math.round(Vec.dot(camera.centre, direction) / step);
        const first = Math.max(Math.ceil(ranges[k][0] / step), middle - MOST);
        const last = Math.min(Math.floor(ranges[k][1] / step), middle + MOST);
        const spacing = step * Math.hypot(...camera.stretch(direction));
        const every = [1, 2, 5, 10].find(n => n * spacing > 12 + 7 * numberText(middle * step + step, 9).length);
        for (const i of Array.from({length: last - first + 1}, (_, n) => first + n)) {
            const ends = ranges[1 - k].map(end => camera.project(k ? at(end, i * step) : at(i * step, end)));
            strokeLine(pen, ends, plane.solid ? "#d3dacb" : i ? "#e0e5ea" : "#c3cbd5");
            if (numbered && i % every === 0 && Math.max(...direction) > 1 - 1e-9)
                numberGridLine(pen, ends, i * step);
        }
    });
}

function paintGrid(pen, camera, grid, numbered) {
    const outline = patch => patch.corners.map(corner => camera.project(corner));
    paintPolygon(pen, outline(grid.patch), grid.plane.solid ? RIG_COLORS.ground : "#f7f8fa");
    paintGridLines(pen, camera, grid, numbered);
    if (grid.floor)
        paintPolygon(pen, outline(grid.floor), RIG_COLORS.ground, "#a9b39b", 3);
}

function gridWords({step, plane: {normal, level, solid, backdrop}}) {
    const axis = Vec.nearestAxis(normal), square = !backdrop && Math.abs(normal[axis]) > 1 - 1e-9;
    const height = numberText(Math.round(1e3 * level * normal[axis] / step) * step / 1e3, 7);
    const where = square ? ` at ${"xyz"[axis]} = ${height} m` : "";
    return `${numberText(step)} m grid${solid ? " on the ground" : ""}${where}`;
}

// Lines down to the grid, which tell the eye how far away a place is.
function paintPlumbLines(pen, camera, {normal, level}, places) {
    for (const place of places) {
        const foot = camera.project(Vec.add(place, normal, level - Vec.dot(place, normal)));
        strokeLine(pen, [camera.project(place), foot], "#b9c2cd", 1, [2, 3]);
        fillDot(pen, foot, 1.8, "#b9c2cd");
    }
}

function paintWorldAxes(pen, camera, origin) {
    for (const axis of [0, 1, 2]) {
        const way = camera.stretch(Vec.scale(Vec.axis(axis), 22 / camera.scale));
        if (Math.hypot(...way) < 5)
            continue;
        const [length, at] = Flat.frame(origin, Flat.add(origin, way));
        paintArrow(pen, origin, at([length, 0]), COLORS.soft, 1);
        write(pen, "xyz"[axis], ...at([length + 7, 0]), "center");
    }
}

function writeWithHalo(pen, text, x, y, align, color) {
    Object.assign(pen, {textAlign: align, textBaseline: "middle", strokeStyle: "#ffffffd8", lineWidth: 3.5});
    pen.strokeText(text, x, y);
    write(pen, text, x, y, align, color);
}

// Writes each label {key, text, spot, color, slope} on the first side of its spot that is free, and leaves out one that
// has none. A `slope` of 1 keeps it off a path that falls to the right, and -1 off one that rises. `sides` remembers
// them by key, so that a label does not hop about while the rig moves. No label covers one of the `obstacles`.
function paintLabels(pen, labels, obstacles, [width, height], sides) {
    const BESIDE = [[1, 0], [-1, 0], [1, -1], [-1, -1], [1, 1], [-1, 1]];
    const FARTHER = [[0, -1.3], [0, 1.3], [1, -2], [-1, -2], [1, 2], [-1, 2]];
    const taken = [...labels.map(label => label.spot), ...obstacles].map(([x, y]) => [x - 6, y - 6, x + 6, y + 6]);
    const overlap = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
    const isInside = box => box[0] > 0 && box[1] > 16 && box[2] < width && box[3] < height - 16;
    const isFree = box => isInside(box) && !taken.some(other => overlap(box, other));
    for (const {key, text, spot: [x, y], color, slope} of labels) {
        const length = pen.measureText(text).width;
        const boxOf = ([right, down]) => {
            const left = x + 12 * right + (right - 1) * length / 2, middle = y + 13 * down;
            return [left, middle - 6, left + length, middle + 6];
        };
        const choices = [...slope ? [[slope, -0.7], [-slope, 0.7]] : [], sides.get(key), ...BESIDE, ...FARTHER];
        const side = choices.find(choice => choice && isFree(boxOf(choice)));
        if (!side)
            continue;
        const box = boxOf(side);
        sides.set(key, side);
        taken.push(box);
        writeWithHalo(pen, text, box[0], box[1] + 6, "left", color);
    }
}
