// Plots against time, drawn by dygraphs. All the plots of a run zoom together.

// One line of a plot. A trace's second channel is an sd, which gives a band around the value or around zero.
function series(trace, style) {
    const {times, channels: [values, sds]} = trace;
    const bars = values.map((value, i) => {
        const middle = style.bandAt ?? value, reach = style.band ? 2 * sds[i] : 0;
        return style.band ? [middle - reach, value, middle + reach] : [value, value, value];
    });
    return {times, values, sds, bars, ...style};
}

// Rows for dygraphs: a time, then for each line [low, value, high] or null.
function mergeByTime(lines, factor) {
    const rows = new Map();
    lines.forEach((line, column) => line.times.forEach((time, i) => {
        if (!rows.has(time))
            rows.set(time, [time, ...lines.map(() => null)]);
        rows.get(time)[column + 1] = line.bars[i].map(value => value * factor);
    }));
    return [...rows.values()].sort((a, b) => a[0] - b[0]);
}

// Every value in view, and the band where it has its usual width: the first rows' wide band would flatten the rest.
function rangeWithin(lines, [start, end]) {
    let low = Infinity, high = -Infinity;
    for (const line of lines) {
        const first = Math.max(firstFrom(line.times, start) - 1, 0), last = firstFrom(line.times, end) + 1;
        const bars = line.bars.slice(first, last);
        const usual = 1.5 * quantile(bars.map(bar => bar[2] - bar[0]), 0.85) / 2;
        // A first miss from a rough start is as large as it was expected to be, and would flatten the rest too.
        const settling = line.bandAt === 0 && bars.length > 50 ? bars.slice(0, 5) : [];
        for (const bar of bars) {
            const [below, value, above] = bar;
            if (settling.includes(bar) && above > 3 * usual && Math.abs(value) < above)
                continue;
            const middle = (below + above) / 2, reach = Math.min(above - middle, usual);
            low = Math.min(low, value, middle - reach);
            high = Math.max(high, value, middle + reach);
        }
    }
    return roomFor([low, high]);
}

class Plot {
    constructor(timeline, title, unit, lines, shaded = []) {
        Object.assign(this, {timeline, title, shaded});
        this.heading = element("h3");
        this.readout = element("output");
        this.area = element("div", "plot");
        this.card = element("figure", "card", element("figcaption", "", this.heading, this.readout), this.area);
        this.setLines(title, unit, lines);
        this.cursor = element("div", "cursor");
        timeline.plots.push(this);
        timeline.on("span", () => this.follow());
        timeline.on("time", () => this.placeCursor());
        timeline.on("close", () => this.graph.destroy());
    }

    setLines(title, unit, lines) {
        this.lines = lines.filter(Boolean);
        const size = Math.max(...rangeWithin(this.lines, this.timeline.whole).map(Math.abs));
        this.scale = unitFor(size, unit);
        this.heading.replaceChildren(title, element("span", "", unit && ` (${this.scale.unit})`));
    }

    view() {
        const span = this.timeline.span;
        return {dateWindow: span, valueRange: rangeWithin(this.lines, span).map(value => value * this.scale.factor)};
    }

    follow() {
        this.graph.updateOptions(this.view());
    }

    // Dygraphs parses its labels as markup, so it is given none of the user's names.
    draw() {
        const labels = this.lines.map((_, i) => "line" + i);
        const ticker = (spacing, unit) => (low, high, pixels) =>
            roundTicks(low, high, pixels / spacing).map(v => ({v, label: numberText(v, 12) + unit}));
        const styles = this.lines.map(({color, dots, width = 1.2}) => ({
            color, strokeWidth: dots ? 0 : width, drawPoints: Boolean(dots), pointSize: dots || 1}));
        const view = this.view(), labelOf = tick => tick.label.length;
        const longest = Math.max(3, ...ticker(32, "")(...view.valueRange, 130).map(labelOf));
        this.graph?.destroy();
        this.graph = new Dygraph(this.area, mergeByTime(this.lines, this.scale.factor), {
            ...view, labels: ["t", ...labels], series: Object.fromEntries(labels.map((label, i) => [label, styles[i]])),
            customBars: true, connectSeparatedPoints: true, fillAlpha: 0.2, legend: "never", rightGap: 14,
            gridLineColor: COLORS.grid, gridLineWidth: 1, axisLineColor: COLORS.muted, axisLabelFontSize: 11,
            axes: {x: {ticker: ticker(70, " s"), axisLabelWidth: 90},
                   y: {ticker: ticker(32, ""), axisLabelWidth: Math.max(44, 7 * longest + 10)}},
            underlayCallback: (pen, area, graph) => this.shade(pen, area, graph),
            highlightCallback: (event, time) => {
                this.readOut(time);
                this.timeline.setTime(time);
            },
            unhighlightCallback: () => this.readout.replaceChildren(),
            zoomCallback: (start, end) => this.zoomed(start, end),
            drawCallback: graph => this.panned(graph.xAxisRange()),
        });
        this.area.append(this.cursor);
        this.placeCursor();
    }

    placeCursor() {
        this.cursor.style.left = this.graph.toDomXCoord(this.timeline.time) + "px";
    }

    // A vertical drag zooms this plot alone, and a double click leaves dygraphs with no window.
    zoomed(start, end) {
        if (!this.graph.getOption("dateWindow") || !this.graph.isZoomed("x"))
            this.timeline.setSpan(this.timeline.whole);
        else if (start !== this.timeline.span[0] || end !== this.timeline.span[1])
            this.timeline.setSpan([start, end]);
    }

    // Dygraphs reports no panning, so the others catch up when the button is released.
    panned(span) {
        const differs = () => span.some((time, i) => time !== this.timeline.span[i]);
        this.area.onmouseup = event => event.shiftKey && differs() && this.timeline.setSpan([...span]);
    }

    shade(pen, area, graph) {
        pen.lineJoin = "round"; // for the lines that follow: a mitre would overshoot a sharp peak
        for (const [spans, color] of [[this.shaded, COLORS.slack], [this.timeline.restarts, COLORS.bad]]) {
            pen.fillStyle = color;
            for (const span of spans) {
                const [left, right] = span.map(time => graph.toDomXCoord(time));
                const from = Math.max(left, area.x), to = Math.min(Math.max(right, left + 1.5), area.x + area.w);
                if (to > from)
                    pen.fillRect(from, area.y, to - from, area.h);
            }
        }
    }

    readOut(time) {
        const {values, sds, times} = this.lines.findLast(line => line.times[firstFrom(line.times, time)] === time);
        const i = firstFrom(times, time), factor = this.scale.factor;
        const sd = sds ? ", sd " + numberText(sds[i] * factor, 2) : " (truth)";
        this.readout.textContent = `${numberText(time, 10)} s: ${numberText(values[i] * factor, 6)}${sd}`;
    }
}

// A plot of a result column, which can show either its value or its error.
function columnPlot(timeline, column) {
    const truth = unpack(column.truth), error = unpack(column.error);
    const values = [truth && series(truth, {color: COLORS.truth, width: TRUTH_WIDTH}),
                    series(unpack(column.estimate), {color: COLORS.estimate, band: true})];
    const plot = new Plot(timeline, column.name, column.unit, values, column.slack);
    plot.showErrors = errors => {
        if (!error)
            return;
        plot.setLines(column.name + (errors ? " − truth" : ""), column.unit,
                      errors ? [series(error, {color: COLORS.estimate, band: true, bandAt: 0})] : values);
        plot.draw();
    };
    return plot;
}

// Innovations are dots, in a band around zero.
function innovationPlot(timeline, sensor) {
    const used = unpack(sensor.used), rejected = unpack(sensor.rejected);
    return new Plot(timeline, sensor.name, sensor.unit, [
        used && series(used, {color: COLORS.estimate, dots: used.times.length > 300 ? 0.7 : 1.6, band: true, bandAt: 0}),
        rejected && series(rejected, {color: COLORS.bad, dots: 2})]);
}
