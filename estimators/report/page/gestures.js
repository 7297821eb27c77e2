// What the pointer and the keyboard do to the plots.

const GESTURE_HINT = "Drag across a plot to zoom, shift-drag to pan, click to set the time. " +
    "Keys: ← → time, shift ← → pan, + − zoom, 0 whole run, P play, E errors.";

// Every vertical zoom is undone too.
function showWholeRun(timeline, plots) {
    plots.forEach(plot => plot.zoomedRange = null);
    timeline.setSpan(timeline.whole);
}

// Each kind of drag has move(point) and end(point), where points are [x, y] in the plot's pixels.
// While it lasts a pan moves its own plot alone, since drawing them all would be slow.
function panDrag(plot, from) {
    const {timeline, graph} = plot, [start, end] = timeline.span, secondsPerPixel = (end - start) / graph.getArea().w;
    const spanAt = ([x]) => timeline.bounded([start, end].map(time => time - (x - from[0]) * secondsPerPixel));
    return {move: to => plot.show(spanAt(to)), end: to => timeline.setSpan(spanAt(to))};
}

// Across, it zooms every plot in time; up or down, this plot's values. A click sets the time.
function zoomDrag(plot, from) {
    const LEAST = 5; // pixels
    const {timeline, graph} = plot, {x, y, w, h} = graph.getArea(), box = element("div", "selection");
    const selected = to => {
        const xs = extent([from[0], to[0]].map(at => clamp(at, x, x + w)));
        const ys = extent([from[1], to[1]].map(at => clamp(at, y, y + h)));
        const width = xs[1] - xs[0], height = ys[1] - ys[0], across = width >= height;
        return Math.max(width, height) >= LEAST && {across, xs: across ? xs : [x, x + w], ys: across ? [y, y + h] : ys};
    };
    plot.cover.before(box);
    return {
        move(to) {
            const {xs = [0, 0], ys = [0, 0]} = selected(to);
            box.style.cssText =
                `left: ${xs[0]}px; width: ${xs[1] - xs[0]}px; top: ${ys[0]}px; height: ${ys[1] - ys[0]}px`;
        },
        end(to) {
            const chosen = selected(to);
            box.remove();
            if (!chosen)
                return timeline.setTime(clamp(graph.toDataXCoord(to[0]), ...timeline.span));
            if (!chosen.across)
                plot.zoomedRange = extent(chosen.ys.map(at => graph.toDataYCoord(at)));
            timeline.setSpan(chosen.across ? chosen.xs.map(at => graph.toDataXCoord(at)) : timeline.span);
        },
    };
}

// The plot captures the pointer, so a drag ends properly wherever the button is released.
function addGestures(plot) {
    const {cover, timeline} = plot, pointOf = event => [event.offsetX, event.offsetY];
    let drag = null, latest = null;
    cover.onpointerdown = event => {
        if (event.button !== 0 || drag || !plot.graph)
            return;
        cover.setPointerCapture(event.pointerId);
        latest = pointOf(event);
        drag = (event.shiftKey ? panDrag : zoomDrag)(plot, latest);
    };
    cover.onpointermove = event => {
        latest = pointOf(event);
        if (drag)
            drag.move(latest);
        else if (plot.graph)
            timeline.preview(clamp(plot.graph.toDataXCoord(latest[0]), ...timeline.span));
    };
    cover.onpointerup = cover.onpointercancel = () => {
        drag?.end(latest);
        drag = null;
    };
    cover.onpointerleave = () => timeline.preview(null);
    cover.ondblclick = () => showWholeRun(timeline, [plot]);
}

// Until the timeline closes. `more` gives further keys their actions.
function addKeys(timeline, more) {
    const length = () => timeline.span[1] - timeline.span[0];
    const pan = seconds => timeline.setSpan(timeline.span.map(time => time + seconds));
    const zoom = factor => timeline.setSpan(timeline.span.map(time => between(timeline.time, time, factor)));
    const step = (direction, event) => {
        const time = timeline.time + direction * length() / 100, beyond = time - clamp(time, ...timeline.span);
        if (event.shiftKey)
            return pan(direction * length() / 5);
        if (beyond)
            pan(direction * length() / 5);
        timeline.setTime(time);
    };
    const actions = {
        arrowleft: event => step(-1, event), arrowright: event => step(1, event), p: () => timeline.toggle(),
        "+": () => zoom(0.5), "=": () => zoom(0.5), "-": () => zoom(2), ...more};
    const listener = event => {
        const action = actions[event.key.toLowerCase()];
        const taken = event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey ||
            event.target.matches("select") || (event.target.matches("input, .scroll") && event.key.startsWith("Arrow"));
        if (action && !taken) {
            event.preventDefault();
            action(event);
        }
    };
    addEventListener("keydown", listener);
    timeline.on("close", () => removeEventListener("keydown", listener));
}
