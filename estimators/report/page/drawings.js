// Drawing on a canvas, for all but the plots against time: axes, lines, dots and text.

function isOnPaper() {
    return document.body.classList.contains("paper");
}

// Canvas pixels to a pixel of the page. Paper is finer than most screens.
function pixelRatio() {
    return isOnPaper() ? 2 : devicePixelRatio;
}

// Sizes a canvas and clears it to white. Gives a pen that draws in the page's pixels.
function blankCanvas(canvas, width, height, ratio = pixelRatio()) {
    const pen = canvas.getContext("2d");
    canvas.width = width * ratio;
    canvas.height = height * ratio;
    pen.scale(ratio, ratio);
    pen.fillStyle = "#fff";
    pen.fillRect(0, 0, width, height);
    pen.font = "11px " + getComputedStyle(document.body).fontFamily;
    pen.lineJoin = "round";
    return pen;
}

// A canvas that calls paint(pen, width, height) whenever its size changes, or its repaint() is called.
function drawing(height, description, paint) {
    const canvas = element("canvas", "drawing");
    canvas.style.height = height + "px";
    canvas.setAttribute("role", "img");
    canvas.setAttribute("aria-label", description);
    canvas.repaint = () => {
        const width = canvas.clientWidth;
        if (width)
            paint(blankCanvas(canvas, width, height), width, height);
    };
    new ResizeObserver(canvas.repaint).observe(canvas);
    return canvas;
}

function strokeLine(pen, points, color, width = 1, dashes = []) {
    pen.beginPath();
    points.forEach(([x, y]) => pen.lineTo(x, y));
    pen.strokeStyle = color;
    pen.lineWidth = width;
    pen.setLineDash(dashes);
    pen.stroke();
    pen.setLineDash([]);
}

function fillDot(pen, [x, y], radius, color) {
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fillStyle = color;
    pen.fill();
}

// Text that is wider than `room` is squeezed.
function write(pen, text, x, y, align, color = COLORS.soft, room = undefined) {
    pen.fillStyle = color;
    pen.textAlign = align;
    pen.textBaseline = "middle";
    pen.fillText(text, x, y, room);
}

// ---- Axes ----

const X_AXIS_HEIGHT = 36; // for its labels and its title

// Maps the values [low, high] onto the pixels [from, to]. place(value) gives a pixel, and `ticks` may be replaced.
function axis([low, high], [from, to], logarithmic) {
    const warp = logarithmic ? Math.log10 : value => value, pixels = Math.abs(to - from), upright = to < from;
    const place = value => from + (to - from) * (warp(value) - warp(low)) / (warp(high) - warp(low));
    const ticks = logarithmic ? logarithmicTicks(low, high, pixels / (upright ? 28 : 50))
                : upright     ? roundTicks(low, high, pixels / 50)
                              : spacedTicks(low, high, pixels);
    return {place, ticks, from, to};
}

// The y axis of a canvas of that height, and the pixels [from, to] that its labels leave for the x axis.
function uprightAxis(range, width, height, logarithmic) {
    const y = axis(range, [height - X_AXIS_HEIGHT, 8], logarithmic);
    return [y, [Math.max(56, labelWidth(y.ticks) + 24), width - 6]];
}

// A range with a margin around the values. A logarithmic one spans at least a factor of 2, lest a few percent look
// large.
function roomFor(values, logarithmic) {
    const [low, high] = extent(logarithmic ? values.map(Math.log10) : values);
    const least = logarithmic ? (0.3 - (high - low)) / 2 : 0;
    const margin = Math.max(0.06 * (high - low), least) || 0.1 * Math.abs(low) || 1;
    return [low - margin, high + margin].map(value => logarithmic ? 10 ** value : value);
}

// A label is left out where it would touch the one before, and moved in where the canvas would cut it.
function paintXAxis(pen, x, top, bottom, title) {
    let taken = -Infinity;
    for (const tick of x.ticks) {
        const at = Math.round(x.place(tick)) + 0.5, half = pen.measureText(tickText(tick)).width / 2;
        const middle = Math.min(at, pen.canvas.clientWidth - half);
        strokeLine(pen, [[at, top], [at, bottom]], COLORS.grid);
        if (middle - half < taken + 3)
            continue;
        write(pen, tickText(tick), middle, bottom + 11, "center");
        taken = middle + half;
    }
    write(pen, title, (x.from + x.to) / 2, bottom + 27, "center");
}

function paintAxes(pen, x, y, xTitle, yTitle) {
    paintXAxis(pen, x, y.to, y.from, xTitle);
    for (const tick of y.ticks) {
        const at = Math.round(y.place(tick)) + 0.5;
        strokeLine(pen, [[x.from, at], [x.to, at]], COLORS.grid);
        write(pen, tickText(tick), x.from - 6, at, "right");
    }
    pen.save();
    pen.rotate(-Math.PI / 2);
    write(pen, yTitle, -(y.from + y.to) / 2, 7, "center");
    pen.restore();
}

// Calls paint() with the pen kept inside the two axes.
function withinAxes(pen, x, y, paint) {
    pen.save();
    pen.beginPath();
    pen.rect(x.from, y.to, x.to - x.from, y.from - y.to);
    pen.clip();
    paint();
    pen.restore();
}
