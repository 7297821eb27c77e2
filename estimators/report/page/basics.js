// What all of the page's scripts share: building elements, reading the content, and a little arithmetic.
// The scripts are joined into one, with this first and page.js last.
"use strict";

const COLORS = {estimate: "#1565c0", band: "#1565c033", truth: "#f7b267", bad: "#c22f2f", slack: "#f2b70540",
                muted: "#8793a1", ink: "#1d2733", soft: "#5b6877", grid: "#e6eaef"};
const TRUTH_WIDTH = 3.5; // the truth lies under the estimate, and shows on both sides where they agree
const PALETTE = ["#1565c0", "#1b7f4b", "#8e44ad", "#c2185b", "#00838f", "#6d4c41", "#7c8a00", "#283593"];

// Other scripts add to the page through these two.
const RUN_VIEWS = [];    // (run, timeline) => an element or null, which stands above the run's plots
const BLOCK_MAKERS = {}; // for each kind of block: (block, the run's timeline if it has one) => an element or null

// ---- Elements ----

// Children may be lists, and those that are false, 0 or null are left out. Strings become text nodes: nothing on this
// page is ever parsed as markup.
function element(tag, classes, ...children) {
    const made = document.createElement(tag);
    if (classes)
        made.className = classes;
    made.append(...children.flat().filter(Boolean));
    return made;
}

function button(label, action) {
    return Object.assign(element("button", "", label), {onclick: action});
}

// A legend, from entries [label, color, shape]. The shapes are classes in page.css; without one it is a line.
function keys(...entries) {
    return element("div", "keys", entries.filter(Boolean).map(([label, color, shape]) => {
        const mark = element("i", shape);
        mark.style.color = color;
        return element("span", "", mark, label);
    }));
}

// ---- The content ----

// The object that report.c builds. Its texts are percent-encoded, and those that the terminal shows too spell µ as u.
function readContent() {
    const decoded = text => text.includes("%") ? new URLSearchParams("text=" + text).get("text") : text;
    const withMicro = text => text.replace(/(\d) u(?=(m|s|rad|N|J|W)\b)/g, "$1 µ");
    return JSON.parse(document.getElementById("content").textContent, (key, value) =>
        typeof value !== "string" ? value
            : ["name", "subject", "line"].includes(key) ? decoded(value) : withMicro(decoded(value)));
}

// Long lists of numbers come as strings, which take less room.
function numbersIn(text) {
    return text.split(" ").map(Number);
}

// A trace's times in seconds, and a list of numbers for each of its channels. The times come as the first one and a
// tick, in nanoseconds, and then the ticks from each sample to the next.
function unpack(trace) {
    if (!trace)
        return null;
    const [start, tick, ...steps] = numbersIn(trace.times);
    let ticks = 0;
    const times = steps.map(step => (start + tick * (ticks += step)) / 1e9);
    return {times, channels: trace.channels.map(numbersIn), thinned: trace.thinned};
}

// ---- Arithmetic ----

// The index of the first item that is not below `value`.
function firstFrom(sorted, value) {
    let low = 0, high = sorted.length;
    while (low < high) {
        const middle = (low + high) >> 1;
        if (sorted[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// The index of the item that is nearest to `value`.
function nearestTo(sorted, value) {
    const next = Math.min(firstFrom(sorted, value), sorted.length - 1);
    return next > 0 && value - sorted[next - 1] < sorted[next] - value ? next - 1 : next;
}

// The indices [first, end) of the times within a span.
function indicesWithin(times, [start, end]) {
    return [firstFrom(times, start), firstFrom(times, end + Math.max(1e-9, 4e-16 * Math.abs(end)))];
}

function clamp(value, low, high) {
    return Math.min(Math.max(value, low), high);
}

function between(from, to, fraction) {
    return from + fraction * (to - from);
}

// [the least, the largest]
function extent(values) {
    let low = Infinity, high = -Infinity;
    for (const value of values) {
        low = Math.min(low, value);
        high = Math.max(high, value);
    }
    return [low, high];
}

function quantile(values, fraction) {
    return Float64Array.from(values).sort()[Math.floor(fraction * (values.length - 1))];
}

// The extent of `usual` and of `values`, without the spikes among the values: those that last one or two samples and
// would more than double it.
function extentWithoutSpikes(values, usual = []) {
    const medians = values.map((_, i) => {
        const first = clamp(i - 2, 0, Math.max(values.length - 5, 0));
        return values.slice(first, first + 5).sort((a, b) => a - b)[Math.min(2, values.length >> 1)];
    });
    const [low, high] = extent(medians.concat(usual)), reach = high - low;
    return extent(values.filter(value => value >= low - reach && value <= high + reach).concat(low, high));
}
