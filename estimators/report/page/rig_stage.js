// What lies around a rig: the grid or the ground, the world's axes, and the names.

// The plane of the grid: {normal, level}, and `solid` for the ground that wheels roll on. It is the one that says most
// in the present view.
function gridPlaneOf(rig, pose, camera, box, step) {
    const ground = rig.glyphs.find(glyph => glyph.kind === "ground");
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
        plane = square(upAxis, lowest >= 0 && lowest < rig.size / 2 ? 0 : sign * step * Math.floor(lowest / step));
    }
    if (Math.abs(Vec.dot(plane.normal, camera.toward)) > 0.08)
        return plane;
    return {...square(facing, box[facing][camera.toward[facing] > 0 ? 0 : 1]), backdrop: true, floor: plane.solid && plane};
}

// Two directions in a plane, the range of the points along each in whole steps, and the way from these to the screen.
function gridPatchOf({normal, level}, points, step, camera) {
    const axis = Vec.nearestAxis(normal), across = index => Vec.add(Vec.axis(index), normal, -normal[index]);
    const first = Vec.unit(across(axis === 0 ? 1 : 0)), turned = Vec.cross(normal, first);
    const directions = [first, Vec.scale(turned, Math.sign(turned[Vec.nearestAxis(turned)]))];
    const ranges = directions.map(direction => {
        const [low, high] = extent(points.map(point => Vec.dot(point, direction) / step));
        const middle = Math.round(Vec.dot(camera.centre, direction) / step); // a close view needs only what is near
        return [Math.max(Math.floor(low - 0.3), middle - 60), Math.min(Math.ceil(high + 0.3), middle + 60)];
    });
    const at = (i, j) => camera.project(Vec.add(Vec.add(Vec.scale(normal, level), directions[0], i * step), directions[1], j * step));
    const [[a, b], [c, d]] = ranges;
    return {directions, ranges, at, corners: [at(a, c), at(b, c), at(b, d), at(a, d)]};
}

// Coordinates stand along the edge that is lower on the screen, or farther left.
function paintGridLines(pen, {directions, ranges, at}, step, numbered) {
    directions.forEach((direction, k) => {
        const [low, high] = ranges[k], line = i => ranges[1 - k].map(j => k ? at(j, i) : at(i, j));
        const spacing = Math.hypot(...Flat.add(line(low + 1)[0], line(low)[0], -1));
        const every = [1, 2, 5, 10].find(n => n * spacing > 14 + 7 * numberText(high * step, 9).length);
        for (let i = low; i <= high && i - low < 200; i++) {
            const [near, far] = line(i).sort((a, b) => b[1] - a[1] + 0.01 * (a[0] - b[0])), [, along] = Flat.frame(near, far);
            strokeLine(pen, [near, far], i ? "#dde2e8" : "#b9c2cd");
            const [x, y] = along([-11, 0]), align = Math.abs(x - near[0]) < 6 ? "center" : x < near[0] ? "right" : "left";
            if (numbered && i % every === 0 && Math.max(...direction) > 1 - 1e-9)
                write(pen, numberText(i * step, 9), x, y, align, COLORS.muted);
        }
    });
}

// Gives the plane, and words for it. `points` are what the grid should lie under.
function paintGrid(pen, rig, pose, camera, points, numbered) {
    const [zero, next] = roundTicks(0, 600 / camera.scale, 10), step = next - zero;
    const plane = gridPlaneOf(rig, pose, camera, Vec.box(points), step), patch = gridPatchOf(plane, points, step, camera);
    paintPolygon(pen, patch.corners, plane.solid ? RIG_COLORS.ground : "#f8f9fb");
    paintGridLines(pen, patch, step, numbered);
    if (plane.floor)
        paintPolygon(pen, gridPatchOf(plane.floor, points, step, camera).corners, RIG_COLORS.ground, "#a9b39b", 3);
    const axis = Vec.nearestAxis(plane.normal), level = Math.round(1e3 * plane.level * plane.normal[axis] / step) * step / 1e3;
    const where = plane.backdrop || Math.abs(plane.normal[axis]) < 1 - 1e-9 ? "" : ` at ${"xyz"[axis]} = ${numberText(level, 7)} m`;
    return {plane, words: `${numberText(step)} m grid${plane.solid ? " on the ground" : ""}${where}`};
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

// Writes each label {key, text, spot, color} on the first side of its spot that is free, and leaves out one that has
// none. `sides` remembers them by key, so that a label does not hop about while the rig moves.
function paintLabels(pen, labels, [width, height], sides) {
    const SIDES = [[1, 0], [-1, 0], [1, -1], [-1, -1], [1, 1], [-1, 1], [0, -1.3], [0, 1.3], [1, -2], [-1, -2], [1, 2], [-1, 2]];
    const taken = labels.map(({spot: [x, y]}) => [x - 6, y - 6, x + 6, y + 6]);
    const overlap = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
    const isFree = box => box[0] > 0 && box[1] > 0 && box[2] < width && box[3] < height - 16 && !taken.some(other => overlap(box, other));
    for (const {key, text, spot: [x, y], color} of labels) {
        const length = pen.measureText(text).width;
        const boxOf = ([across, down]) => {
            const left = x + 12 * across + (across - 1) * length / 2, middle = y + 13 * down;
            return [left, middle - 6, left + length, middle + 6];
        };
        const side = [sides.get(key), ...SIDES].find(choice => choice && isFree(boxOf(choice)));
        if (!side)
            continue;
        const box = boxOf(side);
        sides.set(key, side);
        taken.push(box);
        writeWithHalo(pen, text, box[0], box[1] + 6, "left", color);
    }
}
