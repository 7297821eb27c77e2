// The blocks that a command adds to a page or a run: tables, values with intervals, curves, spans of time and spectra.

function tableBlock({title, note, headings, entries}) {
    const rows = [];
    for (let i = 0; i < entries.length; i += headings.length)
        rows.push(entries.slice(i, i + headings.length));
    const holdsWords = headings.map((_, i) =>
        i === 0 || rows.every(row => !/^[-+−±]?\d/.test(row[i] ?? "")) || rows.some(row => row[i]?.length > 40));
    const cell = tag => (text, i) =>
        element(tag, [holdsWords[i] && "words", text.length > 40 && "long"].filter(Boolean).join(" "), text);
    const table = element("table", "",
        element("thead", "", element("tr", "", headings.map(cell("th")))),
        element("tbody", "", rows.map(row => element("tr", "", row.map(cell("td"))))));
    return element("div", "card whole", element("h3", "", title), element("div", "scroll", table),
                   note && element("p", "note", note));
}

// Charts with a labelled row for each entry share these.
const ROW_HEIGHT = 21;

function rowLabelsWidth(pen, entries, width) {
    return Math.min(Math.max(...entries.map(entry => pen.measureText(entry.label).width)), width / 2) + 12;
}

function intervalsBlock({title, axis: axisTitle, logarithmic, reference, chosen, entries}) {
    const drawable = value => value !== null && (!logarithmic || value > 0);
    const values = entries.flatMap(entry => [entry.value, entry.low, entry.high]).concat(reference).filter(drawable);
    const bottom = ROW_HEIGHT * entries.length + 4;
    const canvas = drawing(bottom + X_AXIS_HEIGHT, title, (pen, width) => {
        const left = rowLabelsWidth(pen, entries, width);
        const x = axis(roomFor(values.length ? values : [1], logarithmic), [left, width - 64], logarithmic);
        pen.fillStyle = COLORS.band;
        entries.forEach(({label}, i) => label === chosen && pen.fillRect(0, ROW_HEIGHT * i + 2, width, ROW_HEIGHT));
        paintXAxis(pen, x, 0, bottom, axisTitle);
        if (drawable(reference))
            strokeLine(pen, [0, bottom].map(y => [x.place(reference), y]), COLORS.soft, 1, [4, 3]);
        entries.forEach(({label, value, low, high, muted}, i) => {
            const y = ROW_HEIGHT * (i + 0.5) + 2, color = muted ? COLORS.muted : COLORS.estimate;
            write(pen, label, 0, y, "left", muted ? COLORS.soft : COLORS.ink, left - 12);
            write(pen, value === null ? "–" : numberText(value), width, y, "right", COLORS.ink);
            if (low !== null && drawable(high))
                strokeLine(pen, [[drawable(low) ? x.place(low) : left, y], [x.place(high), y]], color, 2);
            if (drawable(value))
                fillDot(pen, [x.place(value), y], 4, color);
        });
    });
    return drawingFigure(title, canvas, {
        legend: chosen && keys(["the choice", COLORS.band, "area"]),
        numbers: () => [["name", axisTitle, "low", "high"],
                        ...entries.map(at => [at.label, at.value, at.low, at.high])]});
}

// ---- Curves ----

// After each round of the palette's colours, the next of these tells the curves apart. They are classes in page.css.
const DASHES = {solid: [], dashed: [5, 4], dotted: [2, 2]};

// The points of each curve, with its style. The chosen curve comes first, and is the widest.
function curvesOf(points, chosen) {
    const names = [...new Set(points.map(point => point.curve))].sort((a, b) => (b === chosen) - (a === chosen));
    const patterns = Object.keys(DASHES);
    return names.map((name, i) => ({
        name, points: points.filter(point => point.curve === name), width: name === chosen ? 3 : 1.6,
        color: PALETTE[i % PALETTE.length], pattern: patterns[Math.floor(i / PALETTE.length) % patterns.length]}));
}

// Leaves out each curve that lies within 1% of an earlier one, which gets its name among those `under` it.
function distinctCurves(curves) {
    const covers = (upper, lower) => lower.points.every(({x, y}) =>
        upper.points.some(point => point.x === x && Math.abs(point.y - y) <= 0.01 * Math.abs(y)));
    const distinct = [];
    for (const curve of curves) {
        const upper = distinct.find(earlier => covers(earlier, curve));
        if (upper)
            upper.under.push(curve.name);
        else
            distinct.push({...curve, under: []});
    }
    return distinct;
}

function hiddenCurvesText(curves) {
    return curves.filter(curve => curve.under.length)
        .map(({name, under}) => `Under ${name}: ${under.join(", ")}.`).join(" ");
}

function paintCurve(pen, x, y, {points, color, width, pattern}, hasBar) {
    const placed = points.map(point => [x.place(point.x), y.place(point.y)]);
    strokeLine(pen, placed, color, width, DASHES[pattern]);
    for (const point of points.filter(hasBar)) {
        const at = x.place(point.x), ends = [point.low, point.high].map(y.place);
        strokeLine(pen, ends.map(end => [at, end]), color);
        ends.forEach(end => strokeLine(pen, [[at - 4, end], [at + 4, end]], color));
    }
    if (placed.length < 60)
        placed.forEach(point => fillDot(pen, point, width + 1, color));
}

function curvesBlock({title, xAxis, yAxis, logarithmic, chosen, entries}) {
    const MOST_TICKS = 16, points = entries.filter(point => !logarithmic || point.y > 0).sort((a, b) => a.x - b.x);
    const hasBar = point => point.low < point.high && (!logarithmic || point.low > 0);
    const xs = [...new Set(points.map(point => point.x))], curves = distinctCurves(curvesOf(points, chosen));
    const ys = points.flatMap(point => hasBar(point) ? [point.y, point.low, point.high] : [point.y]);
    // A sweep over decades needs them spread evenly.
    const overDecades = xs[0] > 0 && xs.at(-1) >= 8 * xs[0] && quantile(xs, 0.5) < 0.35 * xs.at(-1);
    const canvas = drawing(280, title, (pen, width, height) => {
        const [y, across] = uprightAxis(roomFor(ys, logarithmic), width, height, logarithmic);
        const x = axis(roomFor(xs, overDecades), across, overDecades);
        x.ticks = xs.length <= MOST_TICKS ? xs : x.ticks;
        paintAxes(pen, x, y, xAxis, yAxis);
        [...curves].reverse().forEach(curve => paintCurve(pen, x, y, curve, hasBar));
    });
    const bars = points.some(hasBar) ? "A bar spans the least and the largest value over the seeds. " : "";
    return points.length && drawingFigure(title, canvas, {
        legend: keys(...curves.map(({name, color, pattern}) =>
            name === chosen ? [name + " (the choice)", color, "wide"] : [name, color, pattern])),
        note: bars + hiddenCurvesText(curves),
        numbers: () => [["curve", xAxis, yAxis, "low", "high"],
                        ...entries.map(at => [at.curve, at.x, at.y, at.low, at.high])]});
}

// ---- Spans of time ----

// Fills a strip wherever a span [from, to] lies on the axis. Even the shortest can be seen.
function fillSpans(pen, spans, color, x, top, height) {
    pen.fillStyle = color;
    for (const [left, right] of spans.map(span => span.map(x.place))) {
        const from = Math.max(left, x.from), to = Math.min(Math.max(right, left + 1.5), x.to);
        if (to > from)
            pen.fillRect(from, top, to - from, height);
    }
}

function spansOf(block) {
    return block.entries.map(([label, state, from, to]) => ({label, state, from, to}));
}

// The spans [from, to] in which a line of a run was slack.
function slackSpans(run, line) {
    return run.blocks.filter(block => block.kind === "spans").flatMap(spansOf)
        .filter(({label, state}) => label === line && state === "slack").map(({from, to}) => [from, to]);
}

// A row for each line or alarm, which shows when it was in a state. It zooms with the plots.
function spansBlock(block, timeline) {
    const STATE_COLORS = {slack: "#f2b705", raised: COLORS.bad, unknown: COLORS.muted};
    const {title} = block, entries = spansOf(block);
    const rows = [...new Set(entries.map(entry => entry.label))].map(label => ({label}));
    const bottom = ROW_HEIGHT * rows.length + 4;
    const canvas = drawing(bottom + X_AXIS_HEIGHT, title, (pen, width) => {
        const left = rowLabelsWidth(pen, rows, width), x = axis(timeline.span, [left, width - 14]);
        const topOf = label => ROW_HEIGHT * rows.findIndex(row => row.label === label) + 5;
        paintXAxis(pen, x, 0, bottom, "t (s)");
        rows.forEach(({label}) => write(pen, label, 0, topOf(label) + 7, "left", COLORS.ink, left - 12));
        for (const {label, state, from, to} of entries)
            fillSpans(pen, [[from, to]], STATE_COLORS[state], x, topOf(label), 14);
    });
    timeline.on("span", canvas.repaint);
    return drawingFigure(title, canvas, {
        legend: keys(...[...new Set(entries.map(entry => entry.state))]
            .map(state => [state, STATE_COLORS[state], "area"])),
        numbers: () => [["name", "state", "from (s)", "to (s)"], ...block.entries]});
}

// ---- Spectra ----

// Amplitudes against frequency, on logarithmic axes, with a labelled line at each of the `peaks`.
function spectrumFigure({name, unit, peaks, ...spectrum}) {
    const frequencies = numbersIn(spectrum.frequencies);
    const curves = spectrum.curves.map((text, axis, all) =>
        ({name: all.length > 1 ? "xyz"[axis] : name, amplitudes: numbersIn(text)}));
    const DEPTH = 1e-4, title = "Spectrum of " + name; // the axis reaches this far below the highest amplitude
    const top = Math.max(...curves.map(curve => extent(curve.amplitudes)[1])), floor = DEPTH * top;
    const shown = curves.map((curve, i) => ({...curve, color: PALETTE[i]}))
        .filter(curve => extent(curve.amplitudes)[1] > floor);
    const canvas = drawing(200, title, (pen, width, height) => {
        const [y, across] = uprightAxis([floor, 4 * top], width, height, true);
        const x = axis(extent(frequencies), across, true);
        paintAxes(pen, x, y, "frequency (Hz)", unit ? `amplitude (${unit})` : "amplitude");
        let taken = -Infinity;
        for (const peak of [...peaks].sort((a, b) => a - b)) {
            const at = x.place(peak), text = numberText(peak) + " Hz", length = pen.measureText(text).width;
            const left = clamp(Math.max(at - length / 2, taken + 6), x.from, x.to - length);
            strokeLine(pen, [[at, y.to + 6], [at, y.from]], COLORS.muted, 1, [3, 3]);
            write(pen, text, left, y.to - 1, "left", COLORS.ink);
            taken = left + length;
        }
        withinAxes(pen, x, y, () => shown.forEach(({amplitudes, color}) => strokeLine(pen,
            amplitudes.map((amplitude, i) => [x.place(frequencies[i]), y.place(Math.max(amplitude, floor / 2))]),
            color, 1.3)));
    });
    return drawingFigure(title, canvas, {
        legend: curves.length > 1 && keys(...shown.map(curve => [curve.name, curve.color])),
        numbers: () => [["frequency (Hz)", ...curves.map(curve => `${curve.name} (${unit})`)],
                        ...frequencies.map((hertz, i) => [hertz, ...curves.map(curve => curve.amplitudes[i])])]});
}

// All but the first few are folded away.
function spectraBlock({entries}) {
    const OPEN = 6, figures = entries.map(spectrumFigure), rest = figures.slice(OPEN);
    return element("div", "whole", gridOf(figures.slice(0, OPEN)),
        rest.length && element("details", "", element("summary", "", `More spectra: ${rest.length}`),
                               element("div", "grid", rest)));
}

Object.assign(BLOCK_MAKERS, {table: tableBlock, intervals: intervalsBlock, curves: curvesBlock, spans: spansBlock,
                             spectra: spectraBlock});

// Blocks without entries are left out.
function blocksOf(blocks, timeline) {
    const made = blocks.filter(block => block.entries?.length !== 0)
        .map(block => BLOCK_MAKERS[block.kind](block, timeline));
    return made.length && element("div", "blocks", made);
}
