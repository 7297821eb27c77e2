// Paints one pose of a rig, with its truth, its uncertainty and the way that it has come.

const RIG_MOST_LABELS = 120, RIG_MOST_PLUMB_LINES = 24;

// The point at a share of the length of a path on the screen.
function alongLength(points, share) {
    const lengths = points.slice(1).map((point, i) => Flat.frame(points[i], point)[0]);
    let left = share * lengths.reduce((sum, length) => sum + length, 0);
    const piece = lengths.findIndex(length => (left -= length) <= 0);
    return piece < 0 || !lengths[piece] ? points[0] : Flat.mix(points[piece + 1], points[piece], -left / lengths[piece]);
}

// What the painters of a glyph need, in pixels. `spot` is where its name belongs.
function placeGlyph(rig, glyph, pose, camera) {
    const pull = pose.pulls[glyph.pull], directions = glyph.directions.map(index => pose.vectors[index]);
    let places = glyph.places.map(index => pose.vectors[index]);
    if (pull?.slack && pull.spare > 0)
        places = saggingPath(places, pull.spare, camera.up);
    const points = places.map(place => camera.project(place)), [first] = points;
    const pixels = (direction, length) => Flat.add(first, camera.stretch(direction), length / camera.scale);
    const placed = {...glyph, pull, points, spot: glyph.kind === "body" ? first : first && alongLength(points, 0.5),
                    depth: places.reduce((sum, place) => sum + camera.depth(place) / places.length, 0),
                    color: pull?.overloaded ? COLORS.bad : pull?.slack ? RIG_COLORS.slack : RIG_COLORS.line};
    if (glyph.kind === "disc") {
        placed.rim = rigRim(places[0], Vec.unit(directions[0]), directions[1], 48).map(point => camera.project(point));
        placed.radius = camera.scale * Vec.length(directions[1]);
    } else if (glyph.kind === "body") {
        const [x, z] = directions, turned = x[0] < 1 || z[2] < 1;
        if (turned && glyph.showsAxes)
            placed.axes = [x, Vec.cross(z, x), z].map(direction => pixels(direction, 34));
        if (glyph.jointed)
            placed.spot = points.reduce((mean, point) => Flat.add(mean, point, 1 / points.length), [0, 0]);
    } else if (glyph.kind in rig.largest) {
        placed.spot = pixels(directions[0], 60 * Math.min(1 / rig.largest[glyph.kind], 1.5 / Vec.length(directions[0])));
        placed.arrow = Flat.frame(first, placed.spot)[0] > 10 ? placed.spot : null;
    } else if (directions.length) {
        placed.axle = [-13, 13].map(length => pixels(directions[0], length));
    }
    return placed;
}

// A glyph with no place of its own stands along its host if that is a path, and else around it. So does a sensor at a
// place that another glyph marks.
function placeGuests(placed) {
    const guests = new Map();
    const nextAt = key => guests.set(key, (guests.get(key) ?? -1) + 1).get(key);
    const around = (point, turn) => Flat.add(point, [Math.cos(2.3 + 0.95 * turn), -Math.sin(2.3 + 0.95 * turn)], 17);
    const marked = new Set(placed.filter(glyph => ["body", "mass", "disc", "pivot"].includes(glyph.kind)).map(glyph => glyph.places[0]));
    for (const glyph of placed) {
        const own = glyph.kind === "sensor" && glyph.places.length, first = placed[glyph.host];
        const host = first && placed.findLast(other => other.part === first.part && other.kind === "line") || first;
        if (own && !marked.has(glyph.places[0]))
            marked.add(glyph.places[0]);
        else if (own)
            glyph.spot = around(glyph.spot, nextAt(glyph.places[0]));
        else if (host && host.kind !== "body" && host.places.length > 1)
            glyph.spot = alongLength(host.points, glyph.kind === "drum" ? 0.08 : 0.2 + 0.11 * (nextAt(host) % 7));
        else if (host)
            glyph.spot = around(host.points[0], nextAt(host.places[0]));
    }
}

// A name beside such a path would lie on it.
function isLevel(points) {
    return points.length > 1 && Math.abs(points[0][0] - points.at(-1)[0]) > 2 * Math.abs(points[0][1] - points.at(-1)[1]);
}

function rigLabelsOf(placed, named) {
    const RANKS = ["body", "line", "rod", "spring", "damper", "disc", "sensor", "drum", "pivot", "range", "force", "torque", "effect"];
    const TINTS = {body: COLORS.estimate, sensor: RIG_COLORS.sensor, range: RIG_COLORS.sensor, force: RIG_COLORS.force,
                   torque: RIG_COLORS.force, effect: RIG_COLORS.force};
    const rank = glyph => glyph.remark ? -1 : RANKS.indexOf(glyph.kind), parts = new Set();
    return placed.filter(glyph => glyph.remark || named && RANKS.includes(glyph.kind) && glyph.arrow !== null)
        .sort((a, b) => rank(a) - rank(b)).filter(({part}) => !parts.has(part) && parts.add(part)).slice(0, RIG_MOST_LABELS)
        .map(({part, kind, spot, points, remark, color}) =>
            ({key: part, spot, across: kind !== "body" && isLevel(points), text: remark ? `${part}: ${remark}` : part, color: remark ? color : TINTS[kind] ?? color}));
}

// The ellipsoid of two standard deviations, whose shadow on the screen is an ellipse.
function paintUncertainty(pen, camera, place, root, magnification) {
    const columns = root.map(column => camera.stretch(Vec.scale(column, 2 * magnification)));
    const [xx, yy, xy] = [[0, 0], [1, 1], [0, 1]].map(([i, j]) => columns.reduce((sum, column) => sum + column[i] * column[j], 0));
    const split = Math.hypot(xx - yy, 2 * xy), [major, minor] = [1, -1].map(sign => Math.sqrt(Math.max(xx + yy + sign * split, 0) / 2));
    if (!(major > 1.5 && major < 1e5))
        return;
    pen.beginPath();
    pen.ellipse(...camera.project(place), major, minor, Math.atan2(2 * xy, xx - yy) / 2, 0, 2 * Math.PI);
    finishShape(pen, minor < 150 ? COLORS.band : null, COLORS.estimate + "b0", 1);
}

// The truth is drawn for what it moves: a line only where it would show, and no rope whose nodes it does not give.
function paintRigTruth(pen, rig, pose, camera, magnification) {
    const vectors = pose.vectors.map((vector, i) => {
        const moved = Vec.add(vector, pose.errors[i], magnification);
        return rig.places.includes(i) ? moved : Vec.scale(moved, Vec.length(vector) / Vec.length(moved));
    });
    const moves = index => rig.truthMoves[index];
    for (const glyph of rig.glyphs) {
        const {kind, places} = glyph, telling = kind === "line" && places.length > 4 ? [places[places.length >> 1]] : places;
        const apart = index => Math.hypot(...camera.stretch(pose.errors[index])) * magnification > 3;
        if (telling.some(places.length > 1 && kind !== "body" ? apart : moves))
            paintSilhouette(pen, placeGlyph(rig, glyph, {...pose, vectors}, camera), COLORS.truth);
        if (kind === "body") // it points the way to a truth that is out of view
            strokeLine(pen, [pose.vectors, vectors].map(all => camera.project(all[places[0]])), COLORS.truth, 1.5);
    }
    for (const anchor of rig.anchors.filter(moves))
        fillDot(pen, camera.project(vectors[anchor]), 6, COLORS.truth);
}

// Where frames lie far apart, the line between them could show a motion that never was, and so it is broken.
function paintTrail(pen, points, color, width) {
    pen.beginPath();
    points.forEach((point, i) => i && Flat.frame(points[i - 1], point)[0] < 60 ? pen.lineTo(...point) : pen.moveTo(...point));
    Object.assign(pen, {strokeStyle: color, lineWidth: width});
    pen.stroke();
}

function paintRigParts(pen, rig, pose, camera, placed) {
    for (const anchor of rig.anchors) {
        const held = placed.find(glyph => glyph.places.includes(anchor) && glyph.places.length > 1), at = camera.project(pose.vectors[anchor]);
        paintAnchor(pen, at, held ? alongLength(held.points, 0.5) : at);
    }
    const order = glyph => glyph.kind === "rail" ? -Infinity : glyph.depth;
    for (const glyph of [...placed].sort((a, b) => order(a) - order(b) || (b.kind === "body") - (a.kind === "body")))
        RIG_SOLIDS[glyph.kind]?.(pen, glyph);
    for (const [kind, paint] of Object.entries(RIG_SYMBOLS))
        placed.filter(glyph => glyph.kind === kind).forEach(glyph => paint(pen, glyph));
}

// `shown` is {pose, under, trails, faults, caption}: all but the first may be missing. `under` is a pose to show in
// grey, `trails` are {places, passed}, and `faults` words for each glyph that is at fault.
function paintRig(pen, view, shown) {
    const {rig, camera, magnification} = view, {pose} = shown;
    pen.lineCap = "round";
    const grid = view.grid();
    paintGrid(pen, camera, grid, !view.follows);
    const standing = [...rig.anchors, ...rig.glyphs.filter(glyph => glyph.kind === "body" && !glyph.jointed).map(glyph => glyph.places[0])];
    if (!grid.plane.backdrop && standing.length <= RIG_MOST_PLUMB_LINES)
        paintPlumbLines(pen, camera, grid.plane, standing.map(index => pose.vectors[index]));
    for (const {places, passed} of shown.trails ?? []) {
        const points = places.map(place => camera.project(place));
        paintTrail(pen, points, COLORS.estimate + "28", 1);
        paintTrail(pen, points.slice(Math.max(passed - Math.ceil(points.length / 8), 0), passed), COLORS.estimate + "90", 1.4);
    }
    if (shown.under)
        rig.glyphs.forEach(glyph => paintSilhouette(pen, placeGlyph(rig, glyph, shown.under, camera), RIG_COLORS.rest));
    if (pose.errors)
        paintRigTruth(pen, rig, pose, camera, magnification);

    const all = rig.glyphs.map((glyph, i) => {
        const placed = placeGlyph(rig, glyph, pose, camera), fault = shown.faults?.[i];
        return {...placed, remark: fault || pullRemark(placed.pull), color: fault ? COLORS.bad : placed.color};
    });
    placeGuests(all);
    const placed = all.filter(glyph => glyph.spot && glyph.points.every(point => point.every(Number.isFinite)));
    paintRigParts(pen, rig, pose, camera, placed);
    pose.roots.forEach((root, index) => paintUncertainty(pen, camera, pose.vectors[index], root, magnification));
    paintLabels(pen, rigLabelsOf(placed, view.named), camera.screen, view.labelSides);

    const [width, height] = camera.screen, magnified = magnification > 1 && (pose.errors || pose.roots.size);
    paintWorldAxes(pen, camera, [36, height - 36]);
    writeWithHalo(pen, gridWords(grid), width - 4, height - 8, "right", COLORS.soft);
    writeWithHalo(pen, [shown.caption, magnified && `errors drawn ${magnification} times too large`].filter(Boolean).join(" · "),
                  4, 9, "left", COLORS.ink);
}

function pullRemark(pull) {
    return [pull?.slack && (pull.doubtful ? "perhaps slack" : "slack"), pull?.overloaded && "overloaded"].filter(Boolean).join(" and ");
}
