// What all parts of the page share: building elements, reading the content, and wording numbers.
"use strict";

const COLORS = {estimate: "#1565c0", band: "#1565c033", truth: "#f7b267", bad: "#c22f2f", slack: "#f2b70540",
                muted: "#8793a1", ink: "#1d2733", soft: "#5b6877", grid: "#e6eaef"};
const TRUTH_WIDTH = 3.5; // it lies under the estimate, and shows on both sides where they agree
const PALETTE = ["#1565c0", "#1b7f4b", "#8e44ad", "#c2185b", "#00838f", "#6d4c41", "#7c8a00", "#283593"];

// Other scripts add to the page through these two.
const RUN_VIEWS = [];    // (run, timeline) => an element or null, which stands above the run's plots
const BLOCK_MAKERS = {}; // for each kind of block in the content: block => an element or null

// Strings among the children become text nodes. Nothing on this page is ever parsed as markup.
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

// A legend, from entries [label, color, shape].
function keys(...entries) {
    return element("div", "keys", entries.filter(Boolean).map(([label, color, shape]) => {
        const mark = element("i", shape);
        mark.style.color = color;
        return element("span", "", mark, label);
    }));
}

function readContent() {
    const decode = text => new URLSearchParams("text=" + text).get("text");
    return JSON.parse(document.getElementById("content").textContent,
                      (key, value) => typeof value === "string" && value.includes("%") ? decode(value) : value);
}

// A trace's times in seconds, and its channels. The times come as a start, a tick, and ticks between samples.
function unpack(trace) {
    if (!trace)
        return null;
    const numbers = words => words.split(" ").map(Number);
    const [start, tick, ...steps] = numbers(trace.times);
    let ticks = 0;
    const times = steps.map(step => (start + tick * (ticks += step)) / 1e9);
    return {times, channels: trace.channels.map(numbers), thinned: trace.thinned};
}

// The position of the first item that is not below `value`.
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

function clamp(value, low, high) {
    return Math.min(Math.max(value, low), high);
}

function between(from, to, fraction) {
    return from + fraction * (to - from);
}

function extent(values) {
    return values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);
}

function quantile(values, fraction) {
    return Float64Array.from(values).sort()[Math.floor(fraction * (values.length - 1))];
}

function numberText(value, digits = 3) {
    const rounded = Number(value.toPrecision(digits)), size = Math.abs(rounded);
    const text = size !== 0 && (size < 1e-4 || size >= 1e10) ? rounded.toExponential() : String(rounded);
    return text.replace(/^-/, "−");
}

// With as many decimals as it takes to show a change of `resolution`.
function fixedText(value, resolution) {
    const text = value.toFixed(clamp(-Math.floor(Math.log10(resolution) + 1e-9), 0, 20));
    return text.replace(/^-/, Number(text) ? "−" : "");
}

// The unit, and the factor from SI to it, in which values of about `size` read best.
function unitFor(size, unit) {
    if (!/^(m|rad|N)(\/s(\^2)?| m)?$/.test(unit) || !(size > 0 && size < 0.1))
        return {unit, factor: 1};
    return size < 1e-4 ? {unit: "µ" + unit, factor: 1e6} : {unit: "m" + unit, factor: 1e3};
}

// About `count` round values between two.
function roundTicks(low, high, count) {
    const rough = (high - low) / Math.max(count, 2), decade = 10 ** Math.floor(Math.log10(rough));
    const step = decade * [1, 2, 5, 10].find(multiple => multiple * decade * 1.3 >= rough);
    const first = Math.ceil(low / step), length = Math.floor(high / step) - first + 1;
    return Array.from({length: Math.min(length, 50) || 0}, (_, i) => (first + i) * step);
}
