// How each kind of glyph in lib/model/drawing.h looks. Places are to scale; symbols and thicknesses are in pixels.

const RIG_COLORS = {body: "#bcd6f2d0", line: "#2b3949", slack: "#b07d00", sensor: "#1b7f4b", force: "#8e44ad",
                    tyre: "#3a4756", ground: "#eef1ea", rest: "#d5dae1"};

// Points on the screen.
const Flat = {
    add: (a, b, factor = 1) => [a[0] + factor * b[0], a[1] + factor * b[1]],
    mix: (a, b, share) => [between(a[0], b[0], share), between(a[1], b[1], share)],
    distance: (a, b) => Math.hypot(b[0] - a[0], b[1] - a[1]),
    mean: points => points.reduce((mean, point) => Flat.add(mean, point, 1 / points.length), [0, 0]),
    // The point at a share of a path's length.
    along(points, share) {
        const lengths = points.slice(1).map((point, i) => Flat.distance(points[i], point));
        let left = share * lengths.reduce((sum, length) => sum + length, 0);
        const piece = lengths.findIndex(length => (left -= length) <= 0);
        return lengths[piece] ? Flat.mix(points[piece + 1], points[piece], -left / lengths[piece]) : points[0];
    },
    // The length from a to b, and a function from [along, across] in pixels to the screen.
    frame(a, b) {
        const length = Flat.distance(a, b);
        const [c, s] = length ? [(b[0] - a[0]) / length, (b[1] - a[1]) / length] : [1, 0];
        return [length, ([along, across]) => [a[0] + c * along - s * across, a[1] + s * along + c * across]];
    },
    // The convex hull, by Andrew's monotone chain.
    hull(points) {
        const sorted = points.map(point => point.map(value => Math.round(8 * value) / 8))
            .sort((a, b) => a[0] - b[0] || a[1] - b[1]);
        const turnsLeft = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]);
        const half = list => list.reduce((chain, point) => {
            while (chain.length > 1 && !turnsLeft(chain.at(-2), chain.at(-1), point))
                chain.pop();
            return [...chain, point];
        }, []).slice(0, -1);
        const hull = [...half(sorted), ...half(sorted.reverse())];
        return hull.length > 1 && String(hull[0]) !== String(hull[1]) ? hull : sorted.slice(0, 1);
    },
};

function finishShape(pen, fill, outline, width = 1.2) {
    pen.closePath();
    Object.assign(pen, {fillStyle: fill ?? "#0000", strokeStyle: outline ?? "#0000", lineWidth: width});
    pen.fill();
    pen.stroke();
}

function paintPolygon(pen, points, fill, outline, width) {
    pen.beginPath();
    points.forEach(point => pen.lineTo(...point));
    finishShape(pen, fill, outline, width);
}

function paintRing(pen, at, radius, fill, outline, width) {
    pen.beginPath();
    pen.arc(...at, radius, 0, 2 * Math.PI);
    finishShape(pen, fill, outline, width);
}

// The points' hull, grown by a radius: a disc, a link or a plate.
function paintPlate(pen, points, radius, fill, outline) {
    const hull = Flat.hull(points), outward = (a, b) => Math.atan2(b[1] - a[1], b[0] - a[0]) - Math.PI / 2;
    if (hull.length === 1)
        return paintRing(pen, hull[0], radius + 2, fill, outline, 1.5);
    pen.beginPath();
    hull.forEach((point, i) => {
        const from = outward(hull.at(i - 1), point), bend = outward(point, hull[(i + 1) % hull.length]) - from;
        pen.arc(...point, radius, from, from + (bend + 4 * Math.PI) % (2 * Math.PI));
    });
    finishShape(pen, fill, outline, 1.5);
}

function paintArrow(pen, from, to, color, width, heads = 1) {
    const [length, at] = Flat.frame(from, to), head = Math.min(4 + 2.5 * width, length);
    strokeLine(pen, [from, at([length - head / 2, 0])], color, width);
    for (let tip = length; heads-- && tip >= head; tip -= 0.8 * head)
        paintPolygon(pen, [[tip, 0], [tip - head, 0.4 * head], [tip - head, -0.4 * head]].map(at), color);
}

// A fixed support, with its hatching on the side away from `toward`.
function paintAnchor(pen, place, toward) {
    const [, at] = Flat.frame(place, Flat.add(place, [0, toward[1] > place[1] + 8 ? -1 : 1]));
    paintPolygon(pen, [[0, 0], [11, 7], [11, -7]].map(at), "#dfe4ea", COLORS.soft);
    for (const across of [-9, -4.5, 0, 4.5])
        strokeLine(pen, [[15, across], [11, across + 4]].map(at), COLORS.soft);
    strokeLine(pen, [[11, -10], [11, 10]].map(at), COLORS.soft, 1.4);
    fillDot(pen, place, 2.4, RIG_COLORS.line);
}

// A slack line hangs in the parabola that takes up its spare length: spare = 8 sag^2 / (3 chord).
function saggingPath(places, spare, up) {
    const [from, to] = places.slice(-2), chord = Vec.add(to, from, -1), length = Vec.length(chord);
    const along = Vec.unit(chord), down = Vec.add(Vec.scale(up, -1), along, Vec.dot(up, along));
    const side = Vec.length(down) > 1e-3 ? down : Vec.axis((Vec.nearestAxis(up) + 1) % 3);
    const sag = Vec.scale(Vec.unit(side), Math.min(Math.sqrt(3 * length * spare / 8), (length + spare) / 2));
    const at = share => Vec.add(Vec.add(from, chord, share), sag, 4 * share * (1 - share));
    return [...places.slice(0, -2), ...Array.from({length: 17}, (_, i) => at(i / 16))];
}

function paintEffort(heads) {
    return (pen, {points: [at], arrow}) => arrow && paintArrow(pen, at, arrow, RIG_COLORS.force, 1.8, heads);
}

// Each takes a glyph as placeGlyph() gives it. Solids hide what lies behind them, and symbols are painted over all.
const RIG_SOLIDS = {
    body(pen, {points, axes}) {
        paintPlate(pen, points, 7, RIG_COLORS.body, COLORS.estimate);
        for (const point of points.length > 2 ? points : [])
            strokeLine(pen, [points[0], point], COLORS.estimate + "50");
        axes?.forEach((tip, axis) => {
            const [length, at] = Flat.frame(points[0], tip);
            if (length < 9)
                return;
            paintArrow(pen, points[0], tip, COLORS.estimate, 1);
            write(pen, "xyz"[axis], ...at([length + 6, 0]), "center", COLORS.estimate);
        });
    },
    line(pen, {points, color, pull}) {
        strokeLine(pen, points, color, pull?.overloaded ? 3.5 : 1.8, pull?.slack ? [6, 5] : []);
    },
    rod(pen, {points, color}) {
        strokeLine(pen, points, color, 5);
        strokeLine(pen, points, "#e3e8ee", 2.4);
        points.forEach(point => paintRing(pen, point, 3.5, "#fff", color));
    },
    spring(pen, {points, color}) {
        const [length, at] = Flat.frame(...points);
        const coils = Array.from({length: 12}, (_, i) => [length * (0.225 + 0.05 * i), i % 2 ? 6 : -6]);
        strokeLine(pen, [[0, 0], [0.2 * length, 0], ...coils, [0.8 * length, 0], [length, 0]].map(at), color, 1.5);
    },
    damper(pen, {points, color}) {
        const [length, at] = Flat.frame(...points), [a, b, c] = [0.38, 0.52, 0.62].map(share => share * length);
        const cylinder = [[c, 6], [a, 6], [a, -6], [c, -6]], piston = [[b, 4], [b, -4]];
        for (const path of [[[0, 0], [a, 0]], cylinder, piston, [[b, 0], [length, 0]]])
            strokeLine(pen, path.map(at), color, 1.5);
    },
    range(pen, {points}) {
        strokeLine(pen, points, RIG_COLORS.sensor + "a0", 1.2, [2, 4]);
    },
    disc(pen, {points: [hub], rim, radius}) {
        paintPolygon(pen, rim, "#e3e8ee90", RIG_COLORS.tyre, clamp(radius / 9, 1.2, 6));
        for (let i = 0; radius > 8 && i < rim.length; i += rim.length / 6)
            strokeLine(pen, [hub, rim[i]], i ? COLORS.muted : RIG_COLORS.tyre, i ? 1 : 2.5);
        fillDot(pen, hub, clamp(radius / 6, 1, 3), RIG_COLORS.tyre);
    },
    rail(pen, {points, axle}) {
        const way = Flat.add(axle[1], axle[0], -1), along = point => point[0] * way[0] + point[1] * way[1];
        const [first, last] = [...points].sort((a, b) => along(a) - along(b));
        const ends = [Flat.add(first, way, -1), Flat.add(last, way)];
        strokeLine(pen, ends, COLORS.muted, 5);
        strokeLine(pen, ends, "#fff", 2.6);
    },
};

const RIG_SYMBOLS = {
    mass(pen, {points: [at]}) {
        paintRing(pen, at, 4.5, "#fff", COLORS.ink, 1);
        for (const from of [0, Math.PI]) {
            pen.beginPath();
            pen.moveTo(...at);
            pen.arc(...at, 4.5, from, from + Math.PI / 2);
            finishShape(pen, COLORS.ink);
        }
    },
    weld(pen, {points: [at]}) {
        paintPolygon(pen, [[-3, -3], [3, -3], [3, 3], [-3, 3]].map(corner => Flat.add(at, corner)), COLORS.estimate);
    },
    pivot(pen, {points, axle, color}) {
        strokeLine(pen, axle ?? points, color, 1.5, axle ? [] : [3, 3]);
        points.forEach(point => paintRing(pen, point, 3.8, "#fff", color, 1.6));
    },
    force: paintEffort(1),
    torque: paintEffort(2),
    sensor(pen, {spot}) {
        const diamond = [[0, -6], [6, 0], [0, 6], [-6, 0]].map(corner => Flat.add(spot, corner));
        paintPolygon(pen, diamond, RIG_COLORS.sensor, "#fff");
    },
    drum(pen, {spot}) {
        paintRing(pen, spot, 7, "#fff", RIG_COLORS.tyre, 2);
        paintRing(pen, spot, 3, null, RIG_COLORS.tyre);
    },
    effect(pen, {spot, color}) {
        paintRing(pen, spot, 4, "#fff", color === COLORS.bad ? color : RIG_COLORS.force, 2);
    },
};

// A glyph in one colour and a little thicker, to lie under another pose: for the truth, or for the start.
function paintSilhouette(pen, {kind, points, rim, radius}, color) {
    if (kind === "body")
        paintPlate(pen, points, 9.5, color + "b0", color);
    else if (kind === "disc")
        paintPolygon(pen, rim, null, color, clamp(radius / 9, 1.2, 6) + 3);
    else if (["line", "rod", "spring", "damper"].includes(kind))
        strokeLine(pen, points, color + "b0", TRUTH_WIDTH + 1);
}
