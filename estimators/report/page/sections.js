// A run's plots against time, in sections by their kind. Each section is {element, plots, setMode(errors)}.

const SECTION_TITLES = {position: "Positions", velocity: "Velocities", tension: "Tensions", innovation: "Innovations",
                        parameter: "Parameters", other: "Other quantities"};

// Plots of one SI unit get one prefix, so that they can be compared at a glance.
function shareUnits(plots) {
    const sizes = new Map();
    plots.forEach(({unit, size}) => sizes.set(unit, Math.max(size, sizes.get(unit) ?? 0)));
    plots.forEach(plot => plot.setScale(unitFor(sizes.get(plot.unit), plot.unit)));
}

// Four figures stand two by two, and fewer share one row.
function gridOf(figures) {
    return element("div", figures.length === 4 ? "grid pairs" : figures.length < 3 ? "grid roomy" : "grid", figures);
}

// The value that a column keeps, if it never changes and is known exactly; otherwise null.
function constantOf(column) {
    const ROUNDING = 1e-12, [values, sds] = column.estimate.channels.map(extent);
    const error = column.error ? extent(column.error.channels[0].map(Math.abs))[1] : 0;
    const still = Math.max(values[1] - values[0], sds[1], error) < ROUNDING && !column.slack.length;
    return still ? (Math.abs(values[0]) < ROUNDING ? 0 : values[0]) : null;
}

function setColumnLines(plot, {name, estimate, truth, error}, errors) {
    if (errors && error)
        plot.setLines(name + " − truth",
                      [plotLine(error, {name: "error", color: COLORS.estimate, band: "zero", spiky: true})]);
    else
        plot.setLines(name, [
            truth && plotLine(truth, {name: "truth", color: COLORS.truth, width: TRUTH_WIDTH, spiky: true}),
            plotLine(estimate, {name: "estimate", color: COLORS.estimate, band: "value"})]);
}

function columnLegend(run, columns, errors) {
    const asErrors = columns.filter(column => errors && column.error).length;
    const meaning = [asErrors && "estimate − truth", asErrors < columns.length && "estimate"]
        .filter(Boolean).join(", or ");
    return keys([meaning, COLORS.estimate], ["± 2 sd", COLORS.band, "area"],
                !errors && columns.some(column => column.truth) && ["truth", COLORS.truth, "wide"],
                columns.some(column => column.slack.length) && ["slack", COLORS.slack, "area"],
                run.restarts.length && ["restart", COLORS.bad]);
}

function columnSection(run, timeline, kind) {
    const all = run.columns.filter(column => column.kind === kind)
        .map(column => ({...column, estimate: unpack(column.estimate), truth: unpack(column.truth),
                        error: unpack(column.error)}))
        .map(column => ({...column, slack: kind === "tension" ? slackSpans(run, column.part) : []}))
        .map(column => ({...column, constant: constantOf(column)}));
    const columns = all.filter(column => column.constant === null), legend = keys();
    const constants = all.filter(column => column.constant !== null)
        .map(({name, constant, unit}) => `${name} = ${numberText(constant, 7)} ${unit}`.trim());
    const plots = columns.map(column => new Plot(timeline, column.unit,
        [{spans: column.slack, color: COLORS.slack}, {spans: run.restarts, color: COLORS.bad}]));
    return all.length && {
        plots,
        element: element("section", "", element("h2", "", SECTION_TITLES[kind]), columns.length && legend,
                         gridOf(plots.map(plot => plot.figure)),
                         constants.length && element("p", "note", `Constant: ${constants.join(", ")}.`)),
        setMode(errors) {
            plots.forEach((plot, i) => setColumnLines(plot, columns[i], errors));
            legend.replaceChildren(...columnLegend(run, columns, errors).children);
        },
    };
}

// Innovations are dots, in a band around zero.
function innovationPlot(run, timeline, sensor) {
    const used = unpack(sensor.used), rejected = unpack(sensor.rejected);
    const plot = new Plot(timeline, sensor.unit, [{spans: run.restarts, color: COLORS.bad}]);
    plot.setLines(sensor.name, [
        used && plotLine(used, {name: "used", color: COLORS.estimate, dots: used.times.length > 300 ? 0.7 : 1.6,
                                band: "zero"}),
        rejected && plotLine(rejected, {name: "rejected", color: COLORS.bad, dots: 2})]);
    return plot;
}

function innovationSection(run, timeline) {
    const sensors = run.sensors.filter(sensor => sensor.used || sensor.rejected);
    const plots = sensors.map(sensor => innovationPlot(run, timeline, sensor));
    const thinned = sensors.some(sensor => sensor.used?.thinned);
    return sensors.length && {
        plots,
        element: element("section", "",
            element("h2", "", SECTION_TITLES.innovation),
            element("p", "note",
                    "Each reading minus its prediction. They should scatter around zero, mostly inside the band.",
                    thinned && " Thinning keeps the largest; the table of sensors counts them all."),
            keys(["used", COLORS.estimate, "dot"], ["± 2 sd", COLORS.band, "area"],
                 sensors.some(sensor => sensor.rejected) && ["rejected", COLORS.bad, "dot"]),
            gridOf(plots.map(plot => plot.figure))),
        setMode() {},
    };
}

function plotSections(run, timeline) {
    return Object.keys(SECTION_TITLES)
        .map(kind => (kind === "innovation" ? innovationSection : columnSection)(run, timeline, kind)).filter(Boolean);
}

// Draws the sections, which stand on the page, as values or as errors. Hundreds of plots would take minutes, so all but
// the first wait until they are scrolled to.
function drawSections(sections, errors) {
    const AT_ONCE = 40;
    for (const section of sections) {
        section.setMode(errors);
        shareUnits(section.plots);
    }
    sections.flatMap(section => section.plots).forEach((plot, i) => i < AT_ONCE ? plot.draw() : plot.drawWhenNear());
}
