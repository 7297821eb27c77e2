// Paints one pose of a rig, with its truth, its uncertainty and the way that it has come.

// ---- From the world to the screen ----

// What some kinds of glyph need beyond their points. tip(direction, n) is n pixels from the first of those.
const RIG_DETAILS = {
    body({glyph: {joint}, directions: [x, z], points, tip}) {
        const turned = x[0] < 1 || z[2] < 1, shapeShowsTurn = joint && !(joint === "pivot" && points.length === 1);
        return {spot: joint ? Flat.mean(points) : points[0],
                axes: turned && !shapeShowsTurn ? [x, Vec.cross(z, x), z].map(axis => tip(axis, 34)) : null};
    },
    disc({places: [centre], directions: [axle, spoke], camera}) {
        return {rim: rigRim(centre, Vec.unit(axle), spoke, 48).map(point => camera.project(point)),
                radius: camera.scale * Vec.length(spoke)};
    },
    pivot: ({directions: [axis], tip}) => axis && {axle: [tip(axis, -13), tip(axis, 13)]},
    rail: placing => RIG_DETAILS.pivot(placing),
    force({rig, glyph, directions: [effort], points, tip}) {
        const spot = tip(effort, 60 * Math.min(1 / rig.strong[glyph.kind], 1.5 / Vec.length(effort)));
        return {spot, arrow: Flat.distance(points[0], spot) > 10 ? spot : null};
    },
    torque: placing => RIG_DETAILS.force(placing),
};

// A glyph with all that its painter needs, in pixels. `spot` is where its name belongs.
function placeGlyph(rig, glyph, pose, camera) {
    const pull = pose.pulls[glyph.pull], directions = glyph.directions.map(index => pose.vectors[index]);
    const straight = glyph.places.map(index => pose.vectors[index]);
    const places = pull?.slack && pull.spare > 0 ? saggingPath(straight, pull.spare, camera.up) : straight;
    const points = places.map(place => camera.project(place));
    const tip = (direction, pixels) => Flat.add(points[0], camera.stretch(direction), pixels / camera.scale);
    return {...glyph, pull, points, spot: Flat.along(points, 0.5), remark: pullRemark(pull),
            depth: places.reduce((sum, place) => sum + camera.depth(place) / places.length, 0),
            color: pull?.overloaded ? COLORS.bad : pull?.slack ? RIG_COLORS.slack : RIG_COLORS.line,
            ...RIG_DETAILS[glyph.kind]?.({rig, glyph, camera, places, directions, points, tip})};
}

function pullRemark(pull) {
    const slack = pull?.slack && (pull.doubtful ? "perhaps slack" : "slack");
    return [slack, pull?.overloaded && "overloaded"].filter(Boolean).join(" and ");
}

// A glyph with no place of its own stands along its host if that is a path, and else around it. So does a sensor at a
// place that another glyph marks. Of a line over a pulley, the host is the line.
function placeGuests(rig, placed) {
    const guests = new Map();
    const marked = new Set(rig.ofKind("body", "mass", "disc", "pivot").map(glyph => glyph.places[0]));
    const nextAt = key => guests.set(key, (guests.get(key) ?? -1) + 1).get(key);
    const around = ({points, places}) => {
        const angle = 2.3 + 0.95 * nextAt(places[0]);
        return Flat.add(points[0], [Math.cos(angle), -Math.sin(angle)], 17);
    };
    const along = (path, kind) => Flat.along(path.points, kind === "drum" ? 0.08 : 0.2 + 0.11 * (nextAt(path) % 7));
    for (const glyph of placed) {
        const named = placed[glyph.host];
        const host = named && placed.find(other => other.part === named.part && other.kind === "line") || named;
        if (host) {
            glyph.spot = host.kind !== "body" && host.places.length > 1 ? along(host, glyph.kind) : around(host);
        } else if (glyph.kind === "sensor" && glyph.spot) {
            glyph.spot = marked.has(glyph.places[0]) ? around(glyph) : glyph.spot;
            marked.add(glyph.places[0]);
        }
    }
}

// ---- Names ----

// The kinds of glyph that are named, from the first to be given room to the last; and those with a colour of their own.
const RIG_NAMED = ["body", "line", "rod", "spring", "damper", "disc", "sensor", "drum", "pivot", "range", "force",
                   "torque", "effect"];
const RIG_TINTS = {body: COLORS.estimate, sensor: RIG_COLORS.sensor, range: RIG_COLORS.sensor, force: RIG_COLORS.force,
                   torque: RIG_COLORS.force, effect: RIG_COLORS.force};
const RIG_MOST_LABELS = 120;

function labelOfGlyph({part, kind, spot, points, remark, color}) {
    const [dx, dy] = points.length > 1 && kind !== "body" ? Flat.add(points[0], points.at(-1), -1) : [0, 0];
    const slope = Math.abs(dx) > Math.abs(dy) / 2 && (dx * dy > 0 ? 1 : -1);
    return {key: part, spot, slope, text: remark ? `${part}: ${remark}` : part,
            color: remark ? color : RIG_TINTS[kind] ?? color};
}

// One for each part. Those with a remark come first, and are shown even without names.
function rigLabelsOf(placed, named) {
    const rank = glyph => glyph.remark ? -1 : RIG_NAMED.indexOf(glyph.kind);
    const parts = new Set(), isFirst = ({part}) => !parts.has(part) && parts.add(part);
    return placed.filter(glyph => glyph.remark || named && rank(glyph) >= 0 && glyph.arrow !== null)
        .sort((a, b) => rank(a) - rank(b)).filter(isFirst).slice(0, RIG_MOST_LABELS).map(labelOfGlyph);
}

// ---- Layers, from the lowest ----

// Where frames lie far apart, the line between them could show a motion that never was, and so it is broken.
function paintTrail(pen, points, color, width) {
    pen.beginPath();
    points.forEach((point, i) => pen[i && Flat.distance(points[i - 1], point) < 60 ? "lineTo" : "moveTo"](...point));
    Object.assign(pen, {strokeStyle: color, lineWidth: width});
    pen.stroke();
}

// The whole way is faint, and the last of it before the present is stronger.
function paintTrails(pen, camera, trails) {
    for (const {places, passed} of trails) {
        const points = places.map(place => camera.project(place)), recent = Math.ceil(points.length / 8);
        paintTrail(pen, points, COLORS.estimate + "28", 1);
        paintTrail(pen, points.slice(Math.max(passed - recent, 0), passed), COLORS.estimate + "90", 1.4);
    }
}

// The truth is drawn for what it moves: a path only where it would show, and no rope whose nodes it does not give.
function paintRigTruth(pen, {rig, camera, magnification}, pose) {
    const places = new Set(rig.places), vectors = pose.vectors.map((vector, i) => {
        const moved = Vec.add(vector, pose.errors[i], magnification);
        return places.has(i) ? moved : Vec.scale(moved, Vec.length(vector) / Vec.length(moved));
    });
    const moves = index => rig.movedByTruth.has(index);
    const both = index => [pose.vectors[index], vectors[index]].map(place => camera.project(place));
    const shows = index => Flat.distance(...both(index)) > 3;
    for (const glyph of rig.glyphs) {
        const {kind, places: own} = glyph, isPath = own.length > 1 && kind !== "body";
        const telling = isPath && own.length > 4 ? [own[own.length >> 1]] : own;
        if (telling.some(isPath ? shows : moves))
            paintSilhouette(pen, placeGlyph(rig, glyph, {...pose, vectors}, camera), COLORS.truth);
        if (kind === "body") // this points the way to a truth that is out of view
            strokeLine(pen, both(own[0]), COLORS.truth, 1.5);
    }
    for (const anchor of rig.anchors.filter(moves))
        fillDot(pen, camera.project(vectors[anchor]), 6, COLORS.truth);
}

function paintRigParts(pen, {rig, camera}, pose, placed) {
    for (const anchor of rig.anchors) {
        const held = placed.find(glyph => glyph.places.includes(anchor) && glyph.places.length > 1);
        const at = camera.project(pose.vectors[anchor]);
        paintAnchor(pen, at, held ? Flat.along(held.points, 0.5) : at);
    }
    const order = glyph => glyph.kind === "rail" ? -Infinity : glyph.depth;
    for (const glyph of [...placed].sort((a, b) => order(a) - order(b) || (b.kind === "body") - (a.kind === "body")))
        RIG_SOLIDS[glyph.kind]?.(pen, glyph);
    for (const [kind, paint] of Object.entries(RIG_SYMBOLS))
        placed.filter(glyph => glyph.kind === kind).forEach(glyph => paint(pen, glyph));
}

// The ellipsoid of two standard deviations, whose shadow on the screen is an ellipse.
function paintUncertainty(pen, {camera, magnification}, place, root) {
    const columns = root.map(column => camera.stretch(Vec.scale(column, 2 * magnification)));
    const covariance = (i, j) => columns.reduce((sum, column) => sum + column[i] * column[j], 0);
    const xx = covariance(0, 0), yy = covariance(1, 1), xy = covariance(0, 1), split = Math.hypot(xx - yy, 2 * xy);
    const major = Math.sqrt((xx + yy + split) / 2), minor = Math.sqrt(Math.max(xx + yy - split, 0) / 2);
    if (!(major > 1.5 && major < 1e5))
        return;
    pen.beginPath();
    pen.ellipse(...camera.project(place), major, minor, Math.atan2(2 * xy, xx - yy) / 2, 0, 2 * Math.PI);
    finishShape(pen, minor < 150 ? COLORS.band : null, COLORS.estimate + "b0", 1);
}

function paintRigCaptions(pen, {camera, magnification}, {pose, caption}, grid) {
    const [width, height] = camera.screen, magnified = magnification > 1 && (pose.errors || pose.roots.size);
    paintWorldAxes(pen, camera, [36, height - 36]);
    writeWithHalo(pen, gridWords(grid), width - 4, height - 8, "right", COLORS.soft);
    const words = magnified ? `${caption} · errors magnified ${magnification} times` : caption;
    writeWithHalo(pen, words, 4, 9, "left", COLORS.ink);
}

// `shown` has a `pose` and a `caption`. It may have a pose to show in grey `under` that, `trails` as {places, passed},
// and for each glyph the words for its `faults`.
function paintRig(pen, view, shown) {
    const MOST_PLUMB_LINES = 24, {rig, camera} = view, {pose} = shown, grid = view.grid();
    const standing = [...rig.anchors, ...rig.ofKind("body").filter(body => !body.joint).map(body => body.places[0])];
    pen.lineCap = "round";
    paintGrid(pen, camera, grid, !view.follows);
    if (!grid.plane.backdrop && standing.length <= MOST_PLUMB_LINES)
        paintPlumbLines(pen, camera, grid.plane, standing.map(index => pose.vectors[index]));
    paintTrails(pen, camera, shown.trails ?? []);
    if (shown.under)
        rig.glyphs.forEach(glyph => paintSilhouette(pen, placeGlyph(rig, glyph, shown.under, camera), RIG_COLORS.rest));
    if (pose.errors)
        paintRigTruth(pen, view, pose);

    const all = rig.glyphs.map((glyph, i) => ({...placeGlyph(rig, glyph, pose, camera),
                                               ...shown.faults?.[i] && {remark: shown.faults[i], color: COLORS.bad}}));
    placeGuests(rig, all);
    const placed = all.filter(glyph => glyph.spot && glyph.points.every(Vec.isKnown));
    paintRigParts(pen, view, pose, placed);
    pose.roots.forEach((root, index) => paintUncertainty(pen, view, pose.vectors[index], root));
    const anchors = rig.anchors.map(index => camera.project(pose.vectors[index]));
    paintLabels(pen, rigLabelsOf(placed, view.named), anchors, camera.screen, view.labelSides);
    paintRigCaptions(pen, view, shown, grid);
}
