// One plot against time. Dygraphs draws its lines and axes; the timeline says which span it shows.

// One line of a plot, from a trace whose second channel, if any, is an sd. Its style has a `name`, a `color`, and
//   width or dots:  of its line, or the radius of its dots
//   band:           "value" or "zero", around which a band of two sds is drawn
//   spiky:          a spike in it need not fit the axis
function plotLine(trace, style) {
    const {times, channels: [values, sds], thinned} = trace;
    return {times, values, sds, thinned, ...style};
}

// A sample as [the band's lower edge, the value, its upper edge].
function barOf(line, i) {
    const value = line.values[i], middle = line.band === "zero" ? 0 : value, reach = line.band ? 2 * line.sds[i] : 0;
    return [middle - reach, value, middle + reach];
}

// The bars within a span and one beyond each end of it, and their times.
function barsAround(line, [start, end]) {
    const first = Math.max(firstFrom(line.times, start) - 1, 0), last = firstFrom(line.times, end) + 1;
    const times = line.times.slice(first, last);
    return {times, bars: times.map((_, i) => barOf(line, first + i))};
}

// The samples of a line that a vertical axis should take in, and the edges of its band. After a rough start the band is
// far wider than usual and would flatten the rest, as would the first errors or innovations, which are as large.
function reachOf(line, span) {
    const {bars} = barsAround(line, span);
    const usual = 0.75 * quantile(bars.map(([below, , above]) => above - below), 0.85);
    const isSettling = ([, value, above], i) =>
        line.band === "zero" && bars.length > 50 && i < 5 && above > 3 * usual && Math.abs(value) < above;
    const kept = bars.filter((bar, i) => !isSettling(bar, i));
    const edges = !line.band ? [] : extent(kept.flatMap(([below, , above]) => {
        const middle = (below + above) / 2, reach = Math.min(above - middle, usual);
        return [middle - reach, middle + reach];
    }));
    return {values: kept.map(bar => bar[1]), edges};
}

function verticalRange(lines, span) {
    const reaches = lines.map(line => ({...reachOf(line, span), spiky: line.spiky}));
    const firm = reaches.flatMap(({values, edges, spiky}) => spiky ? edges : [...extent(values), ...edges]);
    const tamed = reaches.filter(reach => reach.spiky).map(reach => extentWithoutSpikes(reach.values, firm));
    return roomFor(firm.concat(...tamed));
}

class Plot {
    // `shading` is a list of {spans, color}. Call setLines() next, and draw() once `figure` stands on the page.
    constructor(timeline, unit, shading) {
        Object.assign(this, {timeline, unit, shading});
        this.heading = element("h3");
        this.readout = element("output");
        this.beyond = element("p", "note");
        this.area = element("div", "plot");
        this.cursor = element("div", "cursor");
        // Dygraphs' own top canvas is blank and its labels are text, so the browser could save no picture of it. This
        // invisible one lies on top, takes the pointer, and is given the whole picture when that is wanted.
        this.cover = element("canvas", "cover");
        this.cover.oncontextmenu = () => this.picture();
        this.cover.repaint = () => this.repaint();
        const layers = element("div", "layers", this.area, this.cursor, this.cover);
        this.figure = figureOf(this.heading, this, this.readout, layers, this.beyond);
        addGestures(this);
        timeline.on("span", () => this.show(timeline.span));
        timeline.on("time", () => this.followCursor());
        timeline.on("close", () => this.erase());
    }

    setLines(title, lines) {
        this.title = title;
        this.lines = lines.filter(Boolean);
        this.zoomedRange = null; // of a vertical zoom, in the plot's unit
        this.size = Math.max(...verticalRange(this.lines, this.timeline.whole).map(Math.abs));
    }

    // `scale` is from unitFor().
    setScale(scale) {
        this.scale = scale;
        this.heading.replaceChildren(this.title, element("span", "", scale.unit && ` (${scale.unit})`));
    }

    // The options that depend on the span in view. The margins are as wide as the labels need.
    viewOf(span) {
        const valueRange = this.zoomedRange ?? verticalRange(this.lines, span).map(value => value * this.scale.factor);
        const ticks = roundTicks(...valueRange, (this.area.clientHeight - 20) / 32);
        const labelled = (values, unit) => values.map(v => ({v, label: tickText(v) + unit}));
        const rightGap = Math.max(14, labelWidth(roundTicks(...span, 10)) / 2);
        return {dateWindow: [...span], valueRange, rightGap, axes: {
            x: {ticker: (low, high, pixels) => labelled(spacedTicks(low, high, pixels), " s"), axisLabelWidth: 1},
            y: {ticker: () => labelled(ticks, ""), axisLabelWidth: Math.max(44, labelWidth(ticks) + 10)}}};
    }

    show(span) {
        this.graph?.updateOptions(this.viewOf(span));
    }

    erase() {
        this.watcher?.disconnect();
        this.graph?.destroy();
        this.graph = null;
    }

    // Dygraphs' canvases come out blank on paper, so the cover is printed in their place. Back on the screen, only
    // the plots in view need be drawn.
    repaint() {
        if (!isOnPaper())
            return this.drawWhenNear();
        this.draw();
        this.picture();
        this.erase();
    }

    drawWhenNear() {
        this.erase();
        this.watcher = new IntersectionObserver(seen => seen.at(-1).isIntersecting && this.draw(),
                                                {rootMargin: "600px"});
        this.watcher.observe(this.area);
    }

    // Dygraphs parses its labels as markup, so it is given none of the user's names.
    draw() {
        const labels = this.lines.map((_, i) => "line" + i), factor = this.scale.factor;
        const styles = this.lines.map(({color, dots, width = 1.2}) =>
            ({color, strokeWidth: dots ? 0 : width, drawPoints: Boolean(dots), pointSize: dots || 1}));
        const columns = this.lines.map(({times, values}) => ({times, values: values.map(value => value * factor)}));
        this.erase();
        this.graph = new Dygraph(this.area, tableByTime(columns, [-Infinity, Infinity]).slice(1), {
            ...this.viewOf(this.timeline.span), labels: ["t", ...labels],
            series: Object.fromEntries(labels.map((label, i) => [label, styles[i]])),
            connectSeparatedPoints: true, legend: "never",
            gridLineColor: COLORS.grid, gridLineWidth: 1, axisLineColor: COLORS.muted, axisLabelFontSize: 11,
            interactionModel: {}, pixelRatio: pixelRatio(),
            underlayCallback: (pen, area, graph) => this.shade(pen, area, graph),
            drawCallback: graph => {
                this.graph = graph;
                this.tellOfSpikes();
                this.followCursor();
            },
        });
    }

    shade(pen, area, graph) {
        pen.lineJoin = "round"; // for the lines that follow: a mitre would overshoot a sharp peak
        for (const {spans, color} of this.shading)
            fillSpans(pen, spans, color, {place: time => graph.toDomXCoord(time), from: area.x, to: area.x + area.w},
                      area.y, area.h);
        this.lines.filter(line => line.band).forEach(line => this.fillBand(pen, area, graph, line));
    }

    // As one shape. Dygraphs' own bands are a shape for each sample, which takes seconds on a long run.
    fillBand(pen, {x, y, w, h}, graph, line) {
        const FAR = 1e5; // pixels, beyond which a canvas may drop a shape
        const [start, end] = graph.xAxisRange(), [low, high] = graph.yAxisRange().map(at => at / this.scale.factor);
        const {times, bars} = barsAround(line, [start, end]);
        const edge = side => bars.map((bar, i) =>
            [x + w * (times[i] - start) / (end - start), clamp(y + h * (high - bar[side]) / (high - low), -FAR, FAR)]);
        pen.beginPath();
        edge(0).concat(edge(2).reverse()).forEach(point => pen.lineTo(...point));
        pen.fillStyle = COLORS.band;
        pen.fill();
    }

    tellOfSpikes() {
        const [low, high] = this.graph.yAxisRange().map(value => value / this.scale.factor);
        const sentences = this.lines.filter(line => line.spiky && !this.zoomedRange).map(({name, times, values}) => {
            const [first, end] = indicesWithin(times, this.graph.xAxisRange());
            const excess = i => Math.max(values[i] - high, low - values[i]);
            let worst = first;
            for (let i = first; i < end; i++)
                worst = excess(i) > excess(worst) ? i : worst;
            return first < end && excess(worst) > 0 ? `Off the axis: the ${name} reaches ` +
                `${numberText(values[worst] * this.scale.factor)} ${this.scale.unit} ` +
                `at ${numberText(times[worst], 13)} s.` : "";
        });
        this.beyond.textContent = sentences.join("");
    }

    followCursor() {
        if (!this.graph)
            return;
        const at = this.graph.toDomXCoord(this.timeline.time), {x, w} = this.graph.getArea();
        this.cursor.style.translate = clamp(at, x, x + w) + "px";
        this.readout.textContent = this.readingAt(this.timeline.time);
    }

    // The sample nearest to a time, and the truth nearest to that. Thinning may have kept the truth of another row.
    readingAt(time) {
        const {unit, factor} = this.scale;
        const sampleOf = (line, near) => {
            const i = nearestTo(line.times, near);
            return {line, time: line.times[i], value: line.values[i] * factor, sd: line.sds?.[i] * factor};
        };
        const [own] = this.lines.filter(line => line.sds).map(line => sampleOf(line, time))
            .sort((a, b) => Math.abs(a.time - time) - Math.abs(b.time - time));
        const amount = value => `${digitsFor(value, own.sd)} ${unit}`.trim(), when = at => numberText(at, 13) + " s";
        const truths = this.lines.filter(line => !line.sds).map(line => sampleOf(line, own.time))
            .map(truth => `, truth ${amount(truth.value)}${truth.time === own.time ? "" : " at " + when(truth.time)}`);
        return `${when(own.time)}: ${amount(own.value)}, sd ${amount(own.sd)}${truths.join("")}`;
    }

    picture = () => {
        const box = this.area.getBoundingClientRect(), pen = blankCanvas(this.cover, box.width, box.height, 2);
        this.area.querySelectorAll("canvas").forEach(canvas => pen.drawImage(canvas, 0, 0, box.width, box.height));
        const text = document.createRange();
        for (const label of this.area.querySelectorAll(".dygraph-axis-label")) {
            text.selectNodeContents(label);
            const {left, top, height} = text.getBoundingClientRect();
            write(pen, label.textContent, left - box.left, top + height / 2 - box.top, "left");
        }
        return this.cover;
    };

    // In SI units, as in a result.
    numbers = () => tableByTime(this.lines.flatMap(({name, times, values, sds, thinned}) => {
        const heading = what => [what, this.unit && `(${this.unit})`, thinned && "thinned"].filter(Boolean).join(" ");
        return [{name: heading(name), times, values},
                ...sds ? [{name: heading(name + " sd"), times, values: sds}] : []];
    }), this.timeline.span);
}
