// Numbers as people read them: digits, units and the ticks of an axis.

// To so many significant digits.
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

// A value to the second digit of its sd, or to six digits if it is exact.
function digitsFor(value, sd) {
    if (!(sd > 1e-9))
        return numberText(Math.abs(value) < 1e-9 ? 0 : value, 6);
    const place = 10 ** Math.floor(Math.log10(Number(sd.toPrecision(2))) - 1 + 1e-9);
    return fixedText(Math.round(value / place) * place, place);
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

// The same for a logarithmic axis: powers of ten, with 2 and 5 between them if there is room.
function logarithmicTicks(low, high, count) {
    const decades = Math.log10(high / low);
    if (decades < 0.7)
        return roundTicks(low, high, count);
    const powers = Array.from({length: Math.ceil(decades) + 2}, (_, i) => Math.floor(Math.log10(low)) + i);
    return powers.filter(power => power % Math.ceil(decades / count) === 0)
        .flatMap(power => (2 * decades < count ? [1, 2, 5] : [1]).map(multiple => multiple * 10 ** power))
        .filter(value => value >= low && value <= high);
}

function tickText(value) {
    return numberText(value, 15);
}

// The pixels that the longest of these ticks' labels needs.
function labelWidth(ticks) {
    return 7 * Math.max(0, ...ticks.map(tick => tickText(tick).length));
}

// Round values for a horizontal axis of so many pixels, far enough apart for their labels.
function spacedTicks(low, high, pixels) {
    return roundTicks(low, high, pixels / Math.max(70, 1.3 * (labelWidth(roundTicks(low, high, pixels / 70)) + 20)));
}
