// The blocks that a command adds to a page: tables, values with intervals, and curves.

function tableBlock({title, note, headings, entries}) {
    const rows = [];
    for (let i = 0; i < entries.length; i += headings.length)
        rows.push(entries.slice(i, i + headings.length));
    const holdsWords = headings.map((_, i) => i === 0 || rows.every(row => !/^[-+−±]?\d/.test(row[i] ?? "")));
    const cell = tag => (text, i) =>
        element(tag, [holdsWords[i] && "words", text.length > 40 && "long"].filter(Boolean).join(" "), text);
    const table = element("table", "",
        element("thead", "", element("tr", "", headings.map(cell("th")))),
        element("tbody", "", rows.map(row => element("tr", "", row.map(cell("td"))))));
    return element("div", "card whole", element("h3", "", title), element("div", "scroll", table),
                   note && element("p", "note", note));
}

function intervalsBlock({title, axis: axisTitle, logarithmic, reference, entries}) {
    const drawable = value => value !== null && (!logarithmic || value > 0);
    const values = entries.flatMap(entry => [entry.value, entry.low, entry.high]).concat(reference).filter(drawable);
    const spacing = 21, bottom = spacing * entries.length + 4;
    const canvas = drawing(bottom + 36, title, (pen, width) => {
        const widest = Math.max(...entries.map(entry => pen.measureText(entry.label).width));
        const left = Math.min(widest, width / 2) + 12;
        const x = axis(roomFor(values.length ? values : [1], logarithmic), [left, width - 64], logarithmic);
        paintXAxis(pen, x, 0, bottom, axisTitle);
        if (drawable(reference))
            strokeLine(pen, [0, bottom].map(y => [x.place(reference), y]), COLORS.soft, 1, [4, 3]);
        entries.forEach(({label, value, low, high, muted}, i) => {
            const y = spacing * (i + 0.5) + 2, color = muted ? COLORS.muted : COLORS.estimate;
            write(pen, label, 0, y, "left", muted ? COLORS.soft : COLORS.ink, left - 12);
            write(pen, value === null ? "–" : numberText(value), width, y, "right", COLORS.ink);
            if (low !== null && drawable(high))
                strokeLine(pen, [[drawable(low) ? x.place(low) : left, y], [x.place(high), y]], color, 2);
            if (drawable(value))
                fillDot(pen, [x.place(value), y], 4, color);
        });
    });
    return element("figure", "card", element("figcaption", "", element("h3", "", title)), canvas);
}

function curvesBlock({title, xAxis, yAxis, logarithmic, entries}) {
    const points = entries.filter(point => !logarithmic || point.y > 0);
    const ranged = points.filter(point => point.low < point.high && (!logarithmic || point.low > 0));
    const ys = points.map(point => point.y).concat(ranged.flatMap(point => [point.low, point.high]));
    const names = [...new Set(points.map(point => point.curve))], colorOf = i => PALETTE[i % PALETTE.length];
    const canvas = drawing(280, title, (pen, width, height) => {
        // A sweep over decades needs them spread evenly.
        const xs = points.map(point => point.x), [low, high] = extent(xs), decades = low > 0 && high >= 8 * low;
        const wide = decades && quantile(xs, 0.5) < 0.35 * high;
        const x = axis(roomFor(xs, wide), [62, width - 6], wide);
        const y = axis(roomFor(ys, logarithmic), [height - 36, 4], logarithmic);
        paintAxes(pen, x, y, xAxis, yAxis);
        names.forEach((name, i) => {
            const curve = points.filter(point => point.curve === name).map(at => [x.place(at.x), y.place(at.y)]);
            strokeLine(pen, curve, colorOf(i), 1.6, i < PALETTE.length ? [] : [5, 4]);
            for (const point of ranged.filter(point => point.curve === name)) {
                const at = x.place(point.x), ends = [point.low, point.high].map(y.place);
                strokeLine(pen, ends.map(end => [at, end]), colorOf(i));
                ends.forEach(end => strokeLine(pen, [[at - 4, end], [at + 4, end]], colorOf(i)));
            }
            if (curve.length < 60)
                curve.forEach(point => fillDot(pen, point, 2.5, colorOf(i)));
        });
    });
    return points.length && element("figure", "card", element("figcaption", "", element("h3", "", title)),
        keys(...names.map((name, i) => [name, colorOf(i), i >= PALETTE.length && "dashed"])), canvas,
        ranged.length && element("p", "note", "A bar spans the least and the largest value over the seeds."));
}

Object.assign(BLOCK_MAKERS, {table: tableBlock, intervals: intervalsBlock, curves: curvesBlock});

function blocksOf(scope) {
    const blocks = scope.blocks.filter(block => block.entries?.length !== 0).map(block => BLOCK_MAKERS[block.kind](block));
    return blocks.length && element("div", "blocks", blocks);
}
