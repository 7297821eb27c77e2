// The paths of bodies, in plan and elevation.

// Where thinning has left samples far apart, the line between them may show a motion that never was, so it is faint.
function paintPath(pen, points, thinned, color, width) {
    const FAR = 40; // pixels
    let from = 0;
    for (let i = 1; i <= points.length; i++) {
        const step = i < points.length && Math.hypot(points[i][0] - points[i - 1][0], points[i][1] - points[i - 1][1]);
        if (i < points.length && !(thinned && step > FAR))
            continue;
        strokeLine(pen, points.slice(from, i), color, width);
        strokeLine(pen, points.slice(i - 1, i + 1), color + "70", 1);
        from = i;
    }
}

// The part of a path within a span of time, as points [across, up].
function pathWithin(path, view, span) {
    const [first, end] = path ? indicesWithin(path.times, span) : [0, 0];
    return Array.from({length: end - first}, (_, i) => view.axes.map(axis => path.channels[axis][first + i]));
}

// Axes that take in both ranges at one scale, so that circles stay round.
function equalAxes(ranges, width, height) {
    const fitted = across => {
        const pixels = [across, [height - X_AXIS_HEIGHT, 8]], lengths = pixels.map(([from, to]) => Math.abs(to - from));
        const scale = 1.1 * Math.max(...ranges.map(([low, high], i) => (high - low) / lengths[i]), 1e-9);
        return ranges.map(([low, high], i) => [-1, 1].map(side => (low + high + side * scale * lengths[i]) / 2));
    };
    const across = uprightAxis(fitted([56, width - 6])[1], width, height)[1], [xRange, yRange] = fitted(across);
    return [axis(xRange, across), uprightAxis(yRange, width, height)[0]];
}

// Gives the function that places a point [across, up] on the canvas, or null if the span holds nothing.
function paintPaths(pen, width, height, bodies, view, span) {
    const parts = bodies
        .map(body => ({body, path: pathWithin(body.path, view, span), truth: pathWithin(body.truth, view, span)}))
        .filter(part => part.path.length);
    if (!parts.length)
        return null;
    const ranges = [0, 1].map(i => extent(parts.flatMap(({path, truth}) =>
        extentWithoutSpikes(truth.map(point => point[i]), extent(path.map(point => point[i]))))));
    const [x, y] = equalAxes(ranges, width, height), place = point => [x.place(point[0]), y.place(point[1])];
    paintAxes(pen, x, y, ...view.axes.map(axis => "xyz"[axis] + " (m)"));
    withinAxes(pen, x, y, () => parts.forEach(({body, path, truth}) => {
        paintPath(pen, truth.map(place), body.truth?.thinned, COLORS.truth, TRUTH_WIDTH);
        paintPath(pen, path.map(place), body.path.thinned, body.color, 1.3);
        fillDot(pen, place(path[0]), 5, body.color);
        fillDot(pen, place(path[0]), 3, "#fff");
        fillDot(pen, place(path.at(-1)), 4, body.color);
        if (body.centre) {
            const [across, up] = place(view.axes.map(axis => body.centre[axis]));
            strokeLine(pen, [[across - 6, up], [across + 6, up]], COLORS.ink, 1.5);
            strokeLine(pen, [[across, up - 6], [across, up + 6]], COLORS.ink, 1.5);
        }
    }));
    return place;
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

function pathNumbers(bodies, view, span) {
    const columnsOf = (name, path) => path ? view.axes.map(axis =>
        ({name: `${name} ${"xyz"[axis]} (m)`, times: path.times, values: path.channels[axis]})) : [];
    return tableByTime(bodies.flatMap(body =>
        [...columnsOf(body.name, body.path), ...columnsOf(body.name + " true", body.truth)]), span);
}

// The bodies' places at the cursor are elements over the canvas, so that playing draws no path again.
function pathFigure(bodies, view, timeline, height) {
    const title = `${view.title}, ${view.axes.map(axis => "xyz"[axis]).join("–")}`;
    const markers = bodies.map(() => element("i", "marker"));
    let place = null;
    const placeMarkers = () => bodies.forEach(({path}, i) => {
        const sample = nearestTo(path.times, timeline.time);
        const [x, y] = place?.(view.axes.map(axis => path.channels[axis][sample])) ?? [NaN, NaN];
        markers[i].hidden = !(x >= 0 && x <= canvas.clientWidth && y >= 0 && y <= height);
        markers[i].style.translate = `${x}px ${y}px`;
    });
    const canvas = drawing(height, title, (pen, width) => {
        place = paintPaths(pen, width, height, bodies, view, timeline.span);
        placeMarkers();
    });
    timeline.on("span", canvas.repaint);
    timeline.on("time", placeMarkers);
    return figureOf(element("h3", "", title),
             {picture: () => canvas, numbers: () => pathNumbers(bodies, view, timeline.span)},
                    element("div", "layers", canvas, markers));
}

function pathSection(run, timeline) {
    const bodies = run.bodies.map((body, i) =>
        ({...body, path: unpack(body.path), truth: unpack(body.truth), color: PALETTE[i % PALETTE.length]}));
    const views = bodies.length ? viewsOf(bodies, run.up) : [];
    // Once the colours repeat, they no longer tell which body is which.
    const names = bodies.length > PALETTE.length ? [[`${bodies.length} bodies`, COLORS.estimate]]
                                                 : bodies.map(body => [body.name, body.color]);
    return views.length && element("section", "",
        element("h2", "", "Path"),
        keys(...names,
             bodies.some(body => body.truth) && ["truth", COLORS.truth, "wide"],
             ["start", COLORS.soft, "ring"], ["end", COLORS.soft, "dot"],
             bodies.some(body => body.centre) && ["centre of its orbit", COLORS.ink, "cross"]),
        element("div", "grid roomy",
                views.map(view => pathFigure(bodies, view, timeline, views.length > 1 ? 270 : 380))));
}
