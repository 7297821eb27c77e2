// Drawings on a canvas, for what dygraphs cannot show: axes of any kind, and the paths of bodies.

// A canvas that paints itself whenever its size changes, or its repaint() is called.
function drawing(height, description, paint) {
    const canvas = element("canvas", "drawing");
    canvas.style.height = height + "px";
    canvas.setAttribute("role", "img");
    canvas.setAttribute("aria-label", description);
    canvas.repaint = () => {
        const width = canvas.clientWidth, pen = canvas.getContext("2d");
        if (!width)
            return;
        canvas.width = width * devicePixelRatio;
        canvas.height = height * devicePixelRatio;
        pen.scale(devicePixelRatio, devicePixelRatio);
        pen.font = "11px " + getComputedStyle(canvas).fontFamily;
        pen.lineJoin = "round";
        paint(pen, width, height);
    };
    new ResizeObserver(canvas.repaint).observe(canvas);
    return canvas;
}

// Maps the values [low, high] onto the pixels [from, to].
function axis([low, high], [from, to], logarithmic) {
    const warp = logarithmic ? Math.log10 : value => value;
    const place = value => from + (to - from) * (warp(value) - warp(low)) / (warp(high) - warp(low));
    const ticks = spacing => {
        const count = Math.abs(to - from) / spacing, decades = Math.log10(high / low);
        if (!logarithmic || decades < 0.7)
            return roundTicks(low, high, count);
        const powers = Array.from({length: Math.ceil(decades) + 2}, (_, i) => Math.floor(Math.log10(low)) + i);
        return powers.filter(power => power % Math.ceil(decades / count) === 0)
            .flatMap(power => (3 * decades < count ? [1, 2, 5] : [1]).map(multiple => multiple * 10 ** power))
            .filter(value => value >= low && value <= high);
    };
    return {place, ticks, from, to};
}

// A range with a margin around the values. A logarithmic one is wide enough not to make much of a few percent.
function roomFor(values, logarithmic) {
    const [low, high] = extent(logarithmic ? values.map(Math.log10) : values);
    const margin = Math.max(0.06 * (high - low), logarithmic ? (0.3 - (high - low)) / 2 : 0) || 0.1 * Math.abs(low) || 1;
    return [low - margin, high + margin].map(value => logarithmic ? 10 ** value : value);
}

function strokeLine(pen, points, color, width = 1, dashes = []) {
    pen.beginPath();
    points.forEach(([x, y]) => pen.lineTo(x, y));
    pen.strokeStyle = color;
    pen.lineWidth = width;
    pen.setLineDash(dashes);
    pen.stroke();
    pen.setLineDash([]);
}

function fillDot(pen, [x, y], radius, color) {
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fillStyle = color;
    pen.fill();
}

function write(pen, text, x, y, align, color = COLORS.soft, room = undefined) {
    pen.fillStyle = color;
    pen.textAlign = align;
    pen.textBaseline = "middle";
    pen.fillText(text, x, y, room);
}

function paintXAxis(pen, x, top, bottom, title) {
    for (const tick of x.ticks(70)) {
        const at = Math.round(x.place(tick)) + 0.5;
        strokeLine(pen, [[at, top], [at, bottom]], COLORS.grid);
        write(pen, numberText(tick, 10), at, bottom + 11, "center");
    }
    write(pen, title, (x.from + x.to) / 2, bottom + 27, "center");
}

function paintAxes(pen, x, y, xTitle, yTitle) {
    paintXAxis(pen, x, y.to, y.from, xTitle);
    for (const tick of y.ticks(50)) {
        const at = Math.round(y.place(tick)) + 0.5;
        strokeLine(pen, [[x.from, at], [x.to, at]], COLORS.grid);
        write(pen, numberText(tick, 10), x.from - 6, at, "right", COLORS.soft, x.from - 22);
    }
    pen.save();
    pen.rotate(-Math.PI / 2);
    write(pen, yTitle, -(y.from + y.to) / 2, 7, "center");
    pen.restore();
}

// ---- Paths ----

// Where thinning has left samples far apart, the line between them may show a motion that never was: it is faint.
function paintPath(pen, points, thinned, color, width) {
    let from = 0;
    for (let i = 1; i <= points.length; i++) {
        const step = i < points.length && Math.hypot(points[i][0] - points[i - 1][0], points[i][1] - points[i - 1][1]);
        if (i < points.length && !(thinned && step > 40))
            continue;
        strokeLine(pen, points.slice(from, i), color, width);
        strokeLine(pen, points.slice(i - 1, i + 1), color + "70", 1);
        from = i;
    }
}

// The part of a path within a span of time, as points [across, up].
function pathWithin(path, view, [start, end]) {
    const first = firstFrom(path.times, start), last = firstFrom(path.times, end + 1e-9);
    return path.times.slice(first, last).map((_, i) => view.axes.map(axis => path.channels[axis][first + i]));
}

// Both axes have one scale, so that circles stay round.
function equalAxes(points, width, height) {
    const pixels = [[62, width - 6], [height - 36, 4]];
    const ranges = [0, 1].map(i => extent(points.map(point => point[i])));
    const lengths = pixels.map(([from, to]) => Math.abs(to - from));
    const scale = 1.1 * Math.max(...ranges.map(([low, high], i) => (high - low) / lengths[i]), 1e-9);
    return ranges.map(([low, high], i) =>
        axis([-1, 1].map(side => (low + high + side * scale * lengths[i]) / 2), pixels[i]));
}

function paintView(pen, width, height, bodies, view, span) {
    const parts = bodies.map(body => ({body, path: pathWithin(body.path, view, span),
                                       truth: body.truth ? pathWithin(body.truth, view, span) : []}));
    const points = parts.flatMap(part => part.path.concat(part.truth));
    if (!points.length)
        return;
    const [x, y] = equalAxes(points, width, height), place = point => [x.place(point[0]), y.place(point[1])];
    paintAxes(pen, x, y, ...view.axes.map(axis => "xyz"[axis] + " (m)"));
    for (const {body, path, truth} of parts.filter(part => part.path.length)) {
        paintPath(pen, truth.map(place), body.truth?.thinned, COLORS.truth, TRUTH_WIDTH);
        paintPath(pen, path.map(place), body.path.thinned, body.color, 1.3);
        fillDot(pen, place(path[0]), 5, body.color);
        fillDot(pen, place(path[0]), 3, "#fff");
        fillDot(pen, place(path.at(-1)), 4, body.color);
    }
}

// The plan and the elevations in which something moves both ways; or failing that, one in which it moves at all.
function viewsOf(bodies, up) {
    const travel = [0, 1, 2].map(axis => Math.max(...bodies.map(body => {
        const [low, high] = extent(body.path.channels[axis]);
        return high - low;
    })));
    const moves = travel.map(length => length > Math.max(1e-9, 1e-6 * Math.max(...travel)));
    const ahead = (up + 1) % 3, aside = (up + 2) % 3;
    const views = [{title: "Plan", axes: [ahead, aside]},
                   {title: "Elevation", axes: [ahead, up]}, {title: "Elevation", axes: [aside, up]}];
    const telling = views.filter(view => view.axes.every(axis => moves[axis]));
    return telling.length ? telling : views.filter(view => view.axes.some(axis => moves[axis])).slice(0, 1);
}

function pathSection(run, timeline) {
    const bodies = run.bodies.map((body, i) => ({name: body.name, path: unpack(body.path), truth: unpack(body.truth),
                                                 color: PALETTE[i % PALETTE.length]}));
    const views = bodies.length ? viewsOf(bodies, run.up) : [];
    const cards = views.map(view => {
        const title = `${view.title}, ${view.axes.map(axis => "xyz"[axis]).join("–")}`;
        const canvas = drawing(views.length > 1 ? 270 : 380, title,
                               (pen, width, height) => paintView(pen, width, height, bodies, view, timeline.span));
        timeline.on("span", canvas.repaint);
        return element("figure", "card", element("figcaption", "", element("h3", "", title)), canvas);
    });
    return cards.length && element("section", "",
        element("h2", "", "Path"),
        keys(...bodies.map(body => [body.name, body.color]),
             bodies.some(body => body.truth) && ["truth", COLORS.truth, "wide"],
             ["start", COLORS.soft, "ring"], ["end", COLORS.soft, "dot"]),
        element("div", "grid roomy", cards));
}
