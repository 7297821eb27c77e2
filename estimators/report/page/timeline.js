// The time that all the views of one run share: the span that is zoomed to, and a cursor that can be played.

// Times are in seconds. Read `whole`, `span`, `time` and `playing`; change them only through the methods.
class Timeline {
    // With `loop`, playing starts again at the end of the span.
    constructor([start, end], {loop = false} = {}) {
        this.whole = this.span = end > start ? [start, end] : [start - 0.5, end + 0.5];
        this.time = this.parked = start; // the cursor goes back to where it was parked when a preview ends
        this.playing = false;
        this.speed = 1;
        this.loop = loop;
        this.listeners = {time: [], span: [], play: [], close: []};
    }

    // "time": the cursor has moved. "span": a zoom or a pan. "play": playing began or ended. "close": the run is
    // leaving the page.
    on(event, listener) {
        this.listeners[event].push(listener);
    }

    announce(event) {
        this.listeners[event].forEach(listener => listener());
    }

    setTime(time) {
        this.time = this.parked = clamp(time, ...this.whole);
        this.announce("time");
    }

    // Moves the cursor for as long as the pointer is over a plot; null ends that.
    preview(time) {
        if (this.playing)
            return;
        this.time = clamp(time ?? this.parked, ...this.whole);
        this.announce("time");
    }

    // The span of the same length that is nearest to the given one and lies within the run.
    bounded([start, end]) {
        const [first, last] = this.whole, length = Math.max(end - start, 1e-6, 1e-13 * Math.abs(last));
        if (length >= (last - first) * (1 - 1e-9))
            return this.whole;
        const from = clamp(start, first, last - length);
        return [from, from + length];
    }

    setSpan(span) {
        this.span = this.bounded(span);
        this.announce("span");
        this.setTime(clamp(this.parked, ...this.span));
    }

    play() {
        if (this.playing)
            return;
        this.playing = true;
        this.setTime(this.parked < this.span[1] ? this.parked : this.span[0]);
        this.announce("play");
        let before = null;
        const advance = now => {
            const [start, end] = this.span, time = this.time + this.speed * (now - (before ?? now)) / 1000;
            before = now;
            this.frame = requestAnimationFrame(advance);
            this.setTime(this.loop ? start + (time - start) % (end - start) : Math.min(time, end));
            if (time >= end && !this.loop)
                this.pause();
        };
        this.frame = requestAnimationFrame(advance);
    }

    pause() {
        cancelAnimationFrame(this.frame);
        this.playing = false;
        this.announce("play");
    }

    toggle() {
        if (this.playing)
            this.pause();
        else
            this.play();
    }

    close() {
        this.pause();
        this.announce("close");
    }
}

// A button that plays a timeline, a choice of speeds, a slider for its cursor, and the cursor's time.
function playerOf(timeline) {
    const STEPS = 1000, SPEEDS = [0.01, 0.1, 0.25, 1, 4, 10, 100, 1000];
    const play = button("Play", () => timeline.toggle()), clock = element("output", "clock");
    const speed = element("select", "",
        SPEEDS.map(factor => new Option(factor + "×", factor, false, factor === timeline.speed)));
    const slider = Object.assign(element("input"), {type: "range", max: STEPS, ariaLabel: "Time"});
    speed.ariaLabel = "Speed";
    speed.onchange = () => timeline.speed = Number(speed.value);
    slider.oninput = () => timeline.setTime(between(...timeline.span, slider.value / STEPS));
    const follow = () => {
        const [start, end] = timeline.span;
        slider.value = STEPS * (timeline.time - start) / (end - start);
        clock.textContent = fixedText(timeline.time, (end - start) / STEPS) + " s";
    };
    timeline.on("time", follow);
    timeline.on("play", () => play.textContent = timeline.playing ? "Pause" : "Play");
    follow();
    return element("span", "player", play, speed, slider, clock);
}
