// The rig's card: its picture with the controls, and beside it the same in numbers. A run plays it along the time
// cursor, and a check shows its start and its modes.

const RIG_MAGNIFICATIONS = [1, 3, 10, 30, 100, 300, 1000, 3000, 10000];

// Errors are magnified until a typical one is this share of the rig's size. A miss under this share is rounding.
const RIG_ERROR_SHARE = 0.06, RIG_LEAST_MISS = 1e-5;

class RigView {
    // `poses` are typical of those that it will show.
    constructor(content, poses) {
        const rig = this.rig = measuredRig(content, poses), joints = new Map();
        rig.glyphs.filter(glyph => ["pivot", "weld", "rail"].includes(glyph.kind)).forEach(glyph => joints.set(glyph.part, glyph.kind));
        rig.glyphs = rig.glyphs.map(glyph => ({...glyph, jointed: joints.has(glyph.part),
                                               showsAxes: !joints.has(glyph.part) || joints.get(glyph.part) === "pivot" && glyph.places.length === 1}));
        rig.truthMoves = poses[0].vectors.map((_, i) => poses.some(pose => pose.errors && Vec.length(pose.errors[i]) > 0));
        this.error = typicalRigError(rig, poses);
        this.follows = rig.reach > 4 * rig.size;
        this.named = true;
        this.labelSides = new Map();
        this.camera = new RigCamera(rig.up, rig.corners);
        this.homeView = rig.flatAxis === null ? "Angled" : this.camera.viewAlong(rig.flatAxis);
        this.canvas = this.steerableCanvas(460);
        this.inset = element("div", "rig-inset");
        this.side = element("div", "rig-numbers");
        this.pressed = new Map(); // for each button that stays down, whether it should be
        const visible = (this.follows ? rig.size : rig.reach) * RIG_ERROR_SHARE;
        this.magnification = RIG_MAGNIFICATIONS.findLast(factor => this.error && factor * this.error <= visible) ?? 1;
    }

    steerableCanvas(height) {
        const canvas = drawing(height, "The rig. Arrow keys turn it, with Shift they move it, + and − zoom, and 0 resets the view.",
                               (pen, width) => this.paint(pen, width, height));
        steerByPointers(canvas, this.camera, () => this.update());
        steerByKeys(canvas, this.camera, () => this.update(), () => this.look(this.homeView));
        return canvas;
    }

    repaint() {
        this.inset.firstChild?.repaint();
        this.canvas.repaint();
    }

    // What the camera follows: the middle of the bodies' origins.
    centreOf(pose) {
        const origins = this.rig.glyphs.filter(glyph => glyph.kind === "body").map(glyph => pose.vectors[glyph.places[0]]);
        return Vec.middle(origins.length ? origins : rigOutline(this.rig, pose));
    }

    // A rig that is followed may head any way, so it is given room all around.
    look(view) {
        const {rig, camera, shown: {pose}} = this, centre = this.centreOf(pose);
        camera.take(view);
        camera.zoom = 1;
        const around = point => rigRim(Vec.scale(camera.up, 1.2 * Vec.dot(point, camera.up)), camera.up,
                                       Vec.scale(Vec.cross(camera.up, point), 1.4), 12);
        camera.fit(this.follows ? rigOutline(rig, pose).flatMap(point => around(Vec.add(point, centre, -1)))
                                : [...rig.outlines.flat(), ...this.grid().patch.corners]);
        this.update();
    }

    // It lies under all that the rig ever reaches, or else fills the view.
    grid() {
        const {rig, camera, shown: {pose}} = this;
        if (!this.follows)
            return rigGridOf(rig, pose, camera, rig.corners, rig.reach / Math.max(camera.zoom, 1));
        const span = camera.screen[0] / camera.scale, ring = rigRim([0, 0, 0], camera.up, Vec.scale(camera.first, 3 * span), 4);
        const heights = extent(rigOutline(rig, pose).map(point => Vec.dot(Vec.add(point, camera.centre, -1), camera.up)));
        return rigGridOf(rig, pose, camera, ring.flatMap(point => heights.map(height =>
            Vec.add(Vec.add(camera.centre, point), camera.up, height))), span);
    }

    paint(pen, width, height) {
        const {pose} = this.shown;
        this.camera.aim(width, height, this.follows ? this.centreOf(pose) : [0, 0, 0], this.rig.size / 4);
        if (Vec.isKnown(this.camera.centre) && this.camera.scale > 0)
            paintRig(pen, this, this.shown);
    }

    update() {
        this.pressed.forEach((isDown, control) => control.setAttribute("aria-pressed", isDown()));
        this.repaint();
    }

    // Takes what paintRig() does, and `misses`, in metres for each glyph.
    show(shown) {
        const first = !this.shown;
        this.shown = shown;
        this.side.replaceChildren(...rigTablesOf(this.rig, shown));
        if (first)
            this.look(this.homeView);
        else
            this.repaint();
    }

    toggle(label, isDown, action) {
        const control = button(label, () => {
            action();
            this.update();
        });
        this.pressed.set(control, isDown);
        return control;
    }

    controls() {
        const views = Object.keys(this.camera.views).map(view => this.toggle(view, () => this.camera.view === view, () => this.look(view)));
        const factors = element("select", "", RIG_MAGNIFICATIONS.map(factor => new Option(factor + "×", factor, false, factor === this.magnification)));
        factors.onchange = () => {
            this.magnification = Number(factors.value);
            this.update();
        };
        return [element("span", "choice", views),
                this.rig.travels && this.toggle("Follow", () => this.follows, () => {
                    this.follows = !this.follows;
                    this.look(this.camera.view ?? this.homeView);
                }),
                this.toggle("Names", () => this.named, () => this.named = !this.named),
                this.error > 0 && element("label", "", "Magnify errors ", factors)];
    }

    card(controls, legend, above, ...notes) {
        const {glyphs, anchors} = this.rig, has = (...kinds) => glyphs.some(glyph => kinds.includes(glyph.kind));
        const placeless = [...new Set(glyphs.filter(glyph => !glyph.places.length && glyph.host < 0).map(glyph => glyph.part))];
        const card = figureOf(element("h3", "", "The rig"), {picture: () => this.canvas},
            element("div", "rig-controls", this.controls(), controls),
            keys(has("body") && ["body", COLORS.estimate, "area"], anchors.length && ["anchor", COLORS.soft, "rig-anchor"],
                 has("sensor", "range") && ["sensor", RIG_COLORS.sensor, "rig-sensor"],
                 has("force", "torque") && ["force or torque", RIG_COLORS.force],
                 this.error > 0 && ["2 sd", COLORS.band, "area"], ...legend),
            element("div", "rig-panes", element("div", "rig-picture", this.canvas), element("div", "rig-side", above, this.side)),
            element("p", "note", ...notes, placeless.length && ` Not drawn, having no place: ${shortListOf(placeless)}.`,
                    element("span", "rig-hint", " Drag to turn, shift-drag to move, and click and then scroll to zoom.")),
            this.inset);
        card.classList.add("whole", "rig");
        card.view = this;
        this.update();
        return card;
    }
}

function shortListOf(names) {
    return names.length > 8 ? `${names.slice(0, 6).join(", ")} and ${names.length - 6} more` : names.join(", ");
}

// ---- The numbers ----

function rigTable(headings, rows) {
    const cells = (tag, texts) => texts.map((text, i) => element(tag, i ? "" : "words", text));
    return rows.length && element("table", "", element("thead", "", element("tr", "", cells("th", headings))),
        element("tbody", "", rows.map(({texts, tone}) => element("tr", tone, cells("td", texts)))));
}

function missText(miss) {
    const {unit, factor} = unitFor(miss, "m");
    return `${numberText(miss * factor)} ${unit}`;
}

// No digit is given that lies far below the sd.
function tensionText({tension, sd}) {
    const resolution = Math.max(sd / 3, 1e-4 * Math.abs(tension), 1e-6);
    return sd > 0 ? `${fixedText(tension, resolution)} ± ${fixedText(sd, resolution)}` : numberText(tension, 5);
}

function rigTablesOf(rig, {pose, misses = [], faults}) {
    const missed = rig.glyphs.map(({part}, i) => ({part, miss: misses[i]})).filter(({miss}) => miss > RIG_LEAST_MISS * rig.size)
        .sort((a, b) => b.miss - a.miss).map(({part, miss}) => ({texts: [part, missText(miss)], tone: faults ? "rig-fault" : ""}));
    const pulls = rig.glyphs.filter(glyph => Number.isFinite(pose.pulls[glyph.pull]?.tension)).map(({part, pull: index}) => {
        const pull = pose.pulls[index];
        return {texts: [part, pullRemark(pull), tensionText(pull)], tone: pull.overloaded ? "rig-fault" : pull.slack ? "rig-slack" : ""};
    });
    const place = (name, index) => ({texts: [name, ...pose.vectors[index].map(value => fixedText(value, rig.size / 1000))]});
    const holder = anchor => rig.glyphs.findLast(glyph => glyph.kind !== "body" && glyph.places.includes(anchor)).part;
    return [rigTable(["Not met", "by"], missed), rigTable(["Tension", "", "N ± sd"], pulls),
            rigTable(["Body (m)", "x", "y", "z"], rig.glyphs.filter(glyph => glyph.kind === "body").map(glyph => place(glyph.part, glyph.places[0]))),
            rigTable(["Anchor (m)", "x", "y", "z"], rig.anchors.map(anchor => place(holder(anchor), anchor)))].filter(Boolean);
}

// ---- Along a run ----

function nearestIndex(sorted, value) {
    const next = Math.min(firstFrom(sorted, value), sorted.length - 1);
    return next > 0 && value - sorted[next - 1] < sorted[next] - value ? next - 1 : next;
}

// Gives the errors to show at a time. A truth that is sampled more coarsely than the frames is held, but not over a gap.
function heldErrorsOf(poses, times) {
    const frames = times.map((_, frame) => frame).filter(frame => !Number.isNaN(poses.channels[3 * poses.rig.vectors](frame)));
    const known = frames.map(frame => times[frame]), usual = quantile(known.slice(1).map((time, i) => time - known[i]), 0.5) || 0;
    return time => {
        const index = nearestIndex(known, time);
        return Math.abs(known[index] - time) <= 0.75 * usual ? poses.errors(frames[index]) : null;
    };
}

// The paths of the few bodies that go farthest, each by the place that shows its uncertainty.
function trailsOf(rig, poses) {
    const onBody = index => rig.glyphs.some(glyph => glyph.kind === "body" && glyph.places.includes(index));
    return rig.uncertain.filter(index => onBody(index) && poses.moves(index))
        .map(index => Array.from({length: poses.count}, (_, frame) => poses.vector(index, frame)))
        .map(path => [Vec.diagonal(path), path]).sort((a, b) => b[0] - a[0]).slice(0, 2).map(([, path]) => path);
}

// Puts a small copy of the picture in a corner of the window, to be watched beside the plots farther down.
function pinControlOf(view) {
    const shown = () => view.inset.hasChildNodes();
    return view.toggle("Keep in view", shown, () => view.inset.replaceChildren(...shown() ? [] : [view.steerableCanvas(300)]));
}

RUN_VIEWS.push((run, timeline) => {
    const film = run.rig?.film;
    if (!film)
        return null;
    const poses = new RigPoses(run.rig, film), timeOf = rigChannel(film.times, true);
    const times = Array.from({length: film.count}, (_, frame) => timeOf(frame)), errorsAt = heldErrorsOf(poses, times);
    const sample = poses.sample(300).map((pose, i, all) => ({...pose, errors: errorsAt(between(times[0], times.at(-1), i / all.length))}));
    const view = new RigView(run.rig, sample), trails = trailsOf(view.rig, poses);
    let frame = -1;
    const show = () => {
        frame = nearestIndex(times, timeline.time);
        const [first, last] = timeline.span.map(time => nearestIndex(times, time));
        view.show({pose: {...poses.pose(frame), errors: errorsAt(times[frame])},
                   trails: trails.map(path => ({places: path.slice(first, last + 1), passed: frame - first + 1})),
                   caption: `t = ${fixedText(times[frame], Math.min((times.at(-1) - times[0]) / film.count || 1, 0.01))} s`});
    };
    timeline.on("time", () => nearestIndex(times, timeline.time) !== frame && show());
    timeline.on("span", show);
    show();
    const marks = poses.channels.slice(poses.pullsAt).filter((_, i) => i % 4 === 3)
        .reduce((all, channel) => times.reduce((some, _, i) => some | channel(i), all), 0);
    const truth = view.rig.truthMoves.includes(true);
    return view.card([pinControlOf(view)],
        [truth && ["truth", COLORS.truth, "area"], marks & RIG_MARKS.slack && ["slack", RIG_COLORS.slack, "dashed"],
         marks & RIG_MARKS.overloaded && ["overloaded: above an alarm's limit", COLORS.bad, "wide"]], null,
        truth && `The truth gives ${shortListOf(run.rig.given)}; the rest of it follows from the joints, or is as estimated.`,
        film.count < film.rows && ` The picture has ${film.count} of the ${film.rows} rows` +
            (marks ? ", and marks a line that was slack or overloaded in any row that it stands for." : "."));
});

// ---- A check's start and modes ----

function poseOfClip(clip, poses, time) {
    const at = clip.count > 1 ? clip.count * time / clip.period : 0, frame = Math.min(Math.floor(at), clip.count - 1);
    const pose = poses.pose(frame), next = poses.pose(clip.cyclic ? (frame + 1) % clip.count : Math.min(frame + 1, clip.count - 1));
    return {...pose, vectors: pose.vectors.map((vector, i) => vector.map((value, axis) => between(value, next.vectors[i][axis], at - frame)))};
}

BLOCK_MAKERS.rig = ({rig, entries: clips}) => {
    const all = clips.map(clip => new RigPoses(rig, clip)), start = all[0].pose(0);
    const view = new RigView(rig, all.flatMap(poses => poses.sample(5))), note = element("span");
    Object.assign(view, {follows: false, magnification: 1, error: typicalRigError(view.rig, [start])});
    let chosen, timeline;
    const play = button("Play", () => timeline.toggle());
    const choose = index => {
        const clip = chosen = clips[index], faults = clip.faulty && clip.misses.map(miss =>
            miss > RIG_LEAST_MISS * view.rig.size && `misses by ${missText(miss)}`);
        const show = () => view.show({pose: poseOfClip(clip, all[index], timeline.time),
                                      under: index && !clip.faulty && start, misses: clip.misses, faults, caption: clip.title});
        timeline?.close();
        timeline = view.timeline = new Timeline([0, clip.period || 1], {loop: true});
        timeline.on("time", show);
        timeline.on("play", () => play.textContent = timeline.playing ? "Pause" : "Play");
        note.textContent = clip.note;
        play.hidden = clip.count === 1;
        show();
        if (clip.count > 1)
            timeline.play();
    };
    choose(0);
    const list = clips.map((clip, index) => view.toggle(clip.title, () => chosen === clip, () => choose(index)));
    return view.card([play], [], element("div", "rig-clips", list), note);
};
