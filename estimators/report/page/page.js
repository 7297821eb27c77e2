// Lays out the page: the verdict first, then the command's tables and charts, then one run at a time.

const TONES = ["good", "remark", "warning", "bad"], WARNING = TONES.indexOf("warning");
const SECTIONS = [
    {kind: "position", title: "Positions"},
    {kind: "velocity", title: "Velocities"},
    {kind: "tension", title: "Tensions"},
    {kind: "innovation", title: "Innovations"},
    {kind: "parameter", title: "Parameters"},
    {kind: "other", title: "Other quantities"},
];

// The gravest come first, and remarks last.
function findingsOf(findings) {
    const rank = finding => finding.tone >= WARNING ? -finding.tone : finding.tone;
    const sorted = [...findings].sort((a, b) => rank(a) - rank(b));
    return findings.length && element("ul", "findings", sorted.map(({tone, text}) => element("li", TONES[tone], text)));
}

function factsOf(facts) {
    return facts.length && element("dl", "facts", facts.map(({label, text}) =>
        element("div", "", element("dt", "", label), element("dd", "", text))));
}

// The run that a page is all about, or null where there are several, or tables of the command's own.
function singleRunOf(content) {
    return content.runs.length === 1 && !content.blocks.length ? content.runs[0] : null;
}

// A single run's findings are the page's. Otherwise only the warnings are, and each under its run's name.
function verdictOf(content) {
    const single = singleRunOf(content);
    const warnings = content.runs.flatMap(run => run.findings.filter(finding => finding.tone >= WARNING)
        .map(({tone, text}) => ({tone, text: `${run.name}: ${text}`}))).sort((a, b) => b.tone - a.tone);
    const shown = warnings.slice(0, 6), more = warnings.length - shown.length;
    if (more)
        shown.push({tone: TONES.indexOf("remark"), text: `Further warnings, shown with their runs below: ${more}.`});
    return element("section", "card verdict " + TONES[content.tone >= WARNING ? content.tone : 0],
        element("h1", "", content.headline),
        findingsOf(content.findings.concat(single ? single.findings : shown)),
        factsOf(content.facts.concat(single ? single.facts : [])));
}

// The value that a column keeps, if it never changes and is known exactly; otherwise null.
function constantOf(column) {
    const [values, sds] = unpack(column.estimate).channels.map(extent);
    const error = column.error ? extent(unpack(column.error).channels[0].map(Math.abs))[1] : 0;
    const still = values[1] - values[0] < 1e-12 && sds[1] < 1e-12 && error < 1e-12 && !column.slack?.length;
    return still ? (Math.abs(values[0]) < 1e-12 ? 0 : values[0]) : null;
}

function columnSection(run, timeline, {kind, title}) {
    const columns = run.columns.filter(column => column.kind === kind).map(c => ({...c, constant: constantOf(c)}));
    const varying = columns.filter(column => column.constant === null);
    const constants = columns.filter(column => column.constant !== null)
        .map(({name, constant, unit}) => `${name} = ${numberText(constant, 7)} ${unit}`.trim());
    return columns.length && element("section", "",
        element("h2", "", title),
        varying.length && keys(["estimate", COLORS.estimate], ["± 2 sd", COLORS.band, "area"],
            varying.some(column => column.truth) && ["truth", COLORS.truth, "wide"],
            varying.some(column => column.slack?.length) && ["slack", COLORS.slack, "area"],
            run.restarts.length && ["restart", COLORS.bad]),
        gridOf(varying.map(column => columnPlot(timeline, column))),
        constants.length && element("p", "note", `Constant: ${constants.join(", ")}.`));
}

function innovationSection(run, timeline, {title}) {
    const sensors = run.sensors.filter(sensor => sensor.used || sensor.rejected);
    const thinned = sensors.some(sensor => sensor.used?.thinned);
    return sensors.length && element("section", "",
        element("h2", "", title),
        element("p", "note", "Each reading minus its prediction. They should scatter around zero, mostly inside the band.",
                thinned && " Thinning keeps the largest; the table of sensors counts them all."),
        keys(["used", COLORS.estimate, "dot"], ["± 2 sd", COLORS.band, "area"],
             sensors.some(sensor => sensor.rejected) && ["rejected", COLORS.bad, "dot"]),
        gridOf(sensors.map(sensor => innovationPlot(timeline, sensor))));
}

// Four plots stand two by two, and fewer share one row.
function gridOf(plots) {
    return element("div", plots.length === 4 ? "grid pairs" : plots.length < 3 ? "grid roomy" : "grid",
                   plots.map(plot => plot.card));
}

function controlsOf(run, timeline) {
    const choices = ["Values", "Errors"].map(label => element("button", "", label));
    const press = chosen => choices.forEach(button => button.setAttribute("aria-pressed", button === chosen));
    choices.forEach((button, errors) => button.onclick = () => {
        press(button);
        timeline.plots.forEach(plot => plot.showErrors?.(errors));
    });
    press(choices[0]);
    const whole = element("button", "", "Whole run");
    whole.disabled = true;
    whole.onclick = () => timeline.setSpan(timeline.whole);
    timeline.on("span", () => whole.disabled = timeline.span === timeline.whole);
    const thinned = run.columns.some(column => column.estimate.thinned);
    return element("nav", "controls", run.columns.some(column => column.error) && element("span", "choice", choices),
        whole, playerOf(timeline), element("span", "hint", "Drag across a plot to zoom; shift-drag to pan.",
                       thinned && " Long traces are thinned, keeping their peaks."));
}

// Fills `place` with a run, and gives its timeline.
function showRun(place, run, withVerdict) {
    const timeline = Object.assign(new Timeline(run.span), {plots: [], restarts: run.restarts}), blocks = blocksOf(run);
    const parts = [
        withVerdict && element("div", "card", findingsOf(run.findings), factsOf(run.facts)),
        run.columns.length && controlsOf(run, timeline),
        ...RUN_VIEWS.map(view => view(run, timeline)),
        pathSection(run, timeline),
        ...SECTIONS.map(section =>
            (section.kind === "innovation" ? innovationSection : columnSection)(run, timeline, section)),
        blocks && element("section", "", element("h2", "", "Totals over every row"), blocks)];
    place.replaceChildren(...parts.filter(Boolean));
    timeline.plots.forEach(plot => plot.draw());
    return timeline;
}

function showRuns(main, runs, withVerdict) {
    const place = element("div"), picker = element("select", "", runs.map(run => element("option", "", run.name)));
    if (runs.length > 1)
        main.append(element("label", "picker", "Run", picker));
    else if (withVerdict)
        main.append(element("h2", "picker", "Run: " + runs[0].name));
    main.append(place);
    let timeline = showRun(place, runs[0], withVerdict);
    picker.onchange = () => {
        timeline.close();
        timeline = showRun(place, runs[picker.selectedIndex], true);
    };
}

function showPage(content) {
    const main = document.querySelector("main");
    const single = singleRunOf(content), log = single ? " on " + single.name : "";
    document.title = `sheave ${content.command}: ${content.subject}`;
    main.append(element("div", "subject", element("b", "", "sheave " + content.command), " · ", content.subject, log),
                verdictOf(content), blocksOf(content) || "");
    if (content.runs.length)
        showRuns(main, content.runs, !single);
    main.append(element("footer", "", element("p", "", element("code", "", content.line)),
        element("p", "", `Written by Sheave ${content.version}. Plots against time use dygraphs (MIT).`)));
}

showPage(readContent());
