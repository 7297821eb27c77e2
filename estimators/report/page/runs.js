// The runs of a page: the list of them with their verdicts, and the one that is shown, which the address names.

// Of findings, in the order of report.h's Tone. They are classes in page.css.
const TONES = ["good", "remark", "warning", "bad"], WARNING = TONES.indexOf("warning");

// The gravest come first, and remarks last.
function sortedFindings(findings) {
    const rank = finding => finding.tone >= WARNING ? -finding.tone : finding.tone;
    return [...findings].sort((a, b) => rank(a) - rank(b));
}

function verdictClass({tone}) {
    return TONES[tone >= WARNING ? tone : 0];
}

function verdictMark(run) {
    return {good: "✓", warning: "!", bad: "✕"}[verdictClass(run)];
}

// The card for a page's verdict, or a run's.
function verdictCard(heading, {tone, headline, findings, facts}) {
    return element("section", "card verdict " + verdictClass({tone}),
        element(heading, "", headline),
        findings.length && element("ul", "findings",
            sortedFindings(findings).map(finding => element("li", TONES[finding.tone], finding.text))),
        facts.length && element("dl", "facts",
            facts.map(({label, text}) => element("div", "", element("dt", "", label), element("dd", "", text)))));
}

// The buttons for values or errors and for the whole run, with their keys.
function plotControls(run, timeline, sections) {
    const plots = sections.flatMap(section => section.plots), hasErrors = run.columns.some(column => column.error);
    const modes = ["Values", "Errors"].map((label, errors) => button(label, () => {
        press(errors);
        drawSections(sections, errors);
        updateWhole();
    }));
    const press = chosen => modes.forEach((mode, i) => mode.ariaPressed = String(i === chosen));
    const whole = button("Whole run", () => showWholeRun(timeline, plots));
    const updateWhole = () =>
        whole.disabled = timeline.span === timeline.whole && !plots.some(plot => plot.zoomedRange);
    timeline.on("span", updateWhole);
    const switchMode = () => hasErrors && modes.find(mode => mode.ariaPressed === "false").click();
    addKeys(timeline, {0: whole.onclick, e: switchMode});
    press(0);
    updateWhole();
    return [hasErrors && element("span", "choice", modes), whole];
}

// Fills `place` with a run, and gives its timeline. `name` is the element that names it in the bar that stays in view;
// without one, the page is all about this run and has its verdict already.
function showRun(place, run, name) {
    const timeline = new Timeline(run.span), sections = plotSections(run, timeline);
    const totals = blocksOf(run.totals.blocks);
    const thinned = run.columns.some(column => column.estimate.thinned), plotted = run.columns.length > 0;
    place.replaceChildren(element("div", "",
        element("nav", "controls", name, plotted && [...plotControls(run, timeline, sections), playerOf(timeline)]),
        name && verdictCard("h2", {...run, headline: `${run.name}: ${run.headline}`}),
        RUN_VIEWS.map(view => view(run, timeline)),
        blocksOf(run.blocks, timeline),
        pathSection(run, timeline),
        plotted && element("p", "note hint", GESTURE_HINT, thinned && " Long traces are thinned, keeping their peaks."),
        sections.map(section => section.element),
        totals && element("section", "", element("h2", "", "Totals over every row"), totals)));
    drawSections(sections, false);
    return timeline;
}

function runAddress(index) {
    return "#run=" + (index + 1);
}

// A line for each run: its verdict, a link to it, and its gravest finding if that is a cause for doubt.
function runList(runs) {
    const doubted = runs.filter(run => run.tone >= WARNING).length;
    const items = runs.map((run, i) => element("li", verdictClass(run),
        Object.assign(element("a", "", run.name), {href: runAddress(i)}), " ",
        element("span", "note", run.headline, run.tone >= WARNING && " " + sortedFindings(run.findings)[0].text)));
    return element("section", "card runs", element("h2", "", `${runs.length} runs, ${doubted || "none"} in doubt`),
                   element("ul", "findings", items));
}

// The address alone says which run is shown, so links, Back and Reload all agree with the page.
function showRuns(main, runs) {
    const list = runList(runs), place = element("div");
    const picker = element("select", "", runs.map(run => element("option", "", `${verdictMark(run)} ${run.name}`)));
    picker.setAttribute("autocomplete", "off"); // or the browser would restore its last choice on its own
    picker.onchange = () => location.hash = runAddress(picker.selectedIndex);
    const name = element("label", "picker", "Run", picker);
    let timeline = null;
    const follow = () => {
        const index = Math.max(runs.findIndex((_, i) => runAddress(i) === location.hash), 0);
        const focused = document.activeElement === picker;
        timeline?.close();
        timeline = showRun(place, runs[index], name);
        picker.selectedIndex = index;
        list.querySelectorAll("a").forEach((link, i) => link.ariaCurrent = String(i === index));
        if (focused)
            picker.focus({preventScroll: true});
    };
    main.append(list, place);
    addEventListener("hashchange", () => {
        follow();
        if (place.getBoundingClientRect().top > innerHeight / 2)
            place.scrollIntoView();
    });
    follow();
}
