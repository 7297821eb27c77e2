// The rig's card: its picture with the controls, and beside it the same in numbers.

const RIG_MAGNIFICATIONS = [1, 3, 10, 30, 100, 300, 1000, 3000, 10000];
const RIG_KEYS = "The rig. Arrow keys turn it, with Shift they move it, + and − zoom, and 0 resets the view.";
const RIG_GESTURES = " Drag to turn, shift-drag to move, and click and then scroll to zoom.";

class RigView {
    // `poses` are typical of those that it will show. A rig that goes much farther than its own size is followed, and
    // errors are magnified until a typical one is a sixteenth of what is in view.
    constructor(content, poses) {
        const rig = this.rig = measuredRig(content, poses);
        this.follows = rig.reach > 4 * rig.size;
        this.error = typicalRigError(rig, poses);
        const visible = (this.follows ? rig.size : rig.reach) / 16;
        this.magnification = RIG_MAGNIFICATIONS.findLast(factor => this.error && factor * this.error <= visible) ?? 1;
        this.named = true;
        this.labelSides = new Map();
        this.camera = new RigCamera(rig.up, rig.corners);
        this.homeView = rig.flatAxis === null ? "Angled" : this.camera.viewAlong(rig.flatAxis);
        this.canvas = this.steerableCanvas(460);
        this.inset = element("div", "rig-inset");
        this.numbers = element("div");
        this.pressed = new Map(); // for each button that stays down, whether it should be
    }

    steerableCanvas(height) {
        const canvas = drawing(height, RIG_KEYS, (pen, width) => this.paint(pen, width, height));
        steerByPointers(canvas, this.camera, () => this.update());
        steerByKeys(canvas, this.camera, () => this.update(), () => this.look(this.homeView));
        return canvas;
    }

    // What the camera follows: the middle of the bodies' origins.
    middle() {
        const {pose} = this.shown, origins = this.rig.ofKind("body").map(body => pose.vectors[body.places[0]]);
        return Vec.middle(origins.length ? origins : rigOutline(this.rig, pose));
    }

    // The present pose's outline, measured from a point.
    outlineFrom(origin) {
        return rigOutline(this.rig, this.shown.pose).map(point => Vec.add(point, origin, -1));
    }

    // A rig that is followed may head any way, so it is given room all around.
    look(view) {
        const {camera} = this, {up} = camera;
        const around = point =>
            rigRim(Vec.scale(up, 1.2 * Vec.dot(point, up)), up, Vec.scale(Vec.cross(up, point), 1.4), 12);
        camera.take(view);
        camera.fit(this.follows ? this.outlineFrom(this.middle()).flatMap(around)
                                : [...this.rig.reached, ...this.grid().patch.corners]);
        this.update();
    }

    // It lies under all that the rig ever reaches, or else fills the view.
    grid() {
        const {rig, camera, shown: {pose}} = this;
        if (!this.follows)
            return rigGridOf(rig, pose, camera, rig.corners, rig.reach / Math.max(camera.zoom, 1));
        const span = camera.screen[0] / camera.scale;
        const ring = rigRim(camera.centre, camera.up, Vec.scale(camera.first, 3 * span), 4);
        const heights = extent(this.outlineFrom(camera.centre).map(point => Vec.dot(point, camera.up)));
        const points = ring.flatMap(point => heights.map(height => Vec.add(point, camera.up, height)));
        return rigGridOf(rig, pose, camera, points, span);
    }

    paint(pen, width, height) {
        this.camera.aim(width, height, this.follows ? this.middle() : [0, 0, 0], this.rig.size / 4);
        if (Vec.isKnown(this.camera.centre) && this.camera.scale > 0)
            paintRig(pen, this, this.shown);
    }

    update() {
        this.pressed.forEach((isDown, control) => control.ariaPressed = String(isDown()));
        this.inset.firstChild?.repaint();
        this.canvas.repaint();
    }

    // Takes what paintRig() and rigTablesOf() do.
    show(shown) {
        const first = !this.shown;
        this.shown = shown;
        if (first)
            this.look(this.homeView);
        else
            this.update();
        this.numbers.replaceChildren(...rigTablesOf(this.rig, shown));
    }

    // A button that is down while isDown() says so.
    toggle(label, isDown, action) {
        const control = button(label, () => {
            action();
            this.update();
        });
        this.pressed.set(control, isDown);
        return control;
    }

    magnifier() {
        const factors = element("select", "", RIG_MAGNIFICATIONS.map(factor => new Option(factor + "×", factor)));
        factors.value = this.magnification;
        factors.onchange = () => {
            this.magnification = Number(factors.value);
            this.update();
        };
        return element("label", "", "Magnify errors ", factors);
    }

    controls() {
        const {camera, rig} = this;
        const views = Object.keys(camera.views)
            .map(view => this.toggle(view, () => camera.view === view, () => this.look(view)));
        const follow = () => {
            this.follows = !this.follows;
            this.look(camera.view ?? this.homeView);
        };
        return [element("span", "choice", views),
                rig.reach > 1.5 * rig.size && this.toggle("Follow", () => this.follows, follow),
                this.toggle("Names", () => this.named, () => this.named = !this.named),
                this.error > 0 && this.magnifier()];
    }

    legend() {
        const has = (...kinds) => this.rig.ofKind(...kinds).some(glyph => glyph.places.length || glyph.host >= 0);
        return [has("body") && ["body", COLORS.estimate, "area"],
                this.rig.anchors.length && ["anchor", COLORS.soft, "rig-anchor"],
                has("sensor", "range") && ["sensor", RIG_COLORS.sensor, "rig-sensor"],
                has("force", "torque") && ["force or torque", RIG_COLORS.force],
                this.error > 0 && ["2 sd", COLORS.band, "area"]];
    }

    // Adds more controls, entries of the legend and notes. `choices` stand above the numbers.
    card({controls, legend = [], choices, notes}) {
        const placeless = this.rig.glyphs.filter(glyph => !glyph.places.length && glyph.host < 0)
            .map(glyph => glyph.part);
        const card = figureOf(element("h3", "", "The rig"), {picture: () => this.canvas},
            element("div", "rig-controls", this.controls(), controls),
            keys(...this.legend(), ...legend),
            element("div", "rig-panes", element("div", "rig-picture", this.canvas),
                    element("div", "rig-side", choices, this.numbers)),
            element("p", "note", notes, placeless.length && ` Not drawn, having no place: ${shortListOf(placeless)}.`,
                    element("span", "rig-hint", RIG_GESTURES)),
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

// Rows are {texts, tone}.
function rigTable(headings, rows) {
    const cells = (tag, texts) => texts.map((text, i) => element(tag, i ? "" : "words", text));
    return rows.length && element("table", "", element("thead", "", element("tr", "", cells("th", headings))),
        element("tbody", "", rows.map(({texts, tone}) => element("tr", tone, cells("td", texts)))));
}

// The words for a constraint's miss, or null if it is only rounding.
function missText(rig, miss) {
    const {unit, factor} = unitFor(miss, "m");
    return miss > 1e-5 * rig.size ? `${numberText(miss * factor)} ${unit}` : null;
}

// No digit is given that lies far below the sd.
function tensionText({tension, sd}) {
    const coarse = Math.max(sd, 1e-4 * Math.abs(tension)); // a pose holds only six digits of a tension
    return sd > 0 ? `${digitsFor(tension, coarse)} ± ${digitsFor(sd, coarse)}` : numberText(tension, 5);
}

// `misses` are in metres, for each glyph. An anchor goes by the name of a part that it holds.
function rigTablesOf(rig, {pose, misses = [], faults}) {
    const missed = misses
        .map((miss, i) => ({miss, texts: [rig.glyphs[i].part, missText(rig, miss)], tone: faults && "rig-fault"}))
        .filter(row => row.texts[1]).sort((a, b) => b.miss - a.miss);
    const pulls = rig.glyphs.filter(glyph => Number.isFinite(pose.pulls[glyph.pull]?.tension)).map(glyph => {
        const pull = pose.pulls[glyph.pull], tone = pull.overloaded ? "rig-fault" : pull.slack ? "rig-slack" : "";
        return {texts: [glyph.part, pullRemark(pull), tensionText(pull)], tone};
    });
    const metres = value => fixedText(value, rig.size / 1000);
    const row = (name, index) => ({texts: [name, ...pose.vectors[index].map(metres)]});
    const holder = anchor => rig.glyphs.findLast(glyph => glyph.kind !== "body" && glyph.places.includes(anchor)).part;
    return [rigTable(["Not met", "by"], missed),
            rigTable(["Tension", "", "N ± sd"], pulls),
            rigTable(["Body (m)", "x", "y", "z"], rig.ofKind("body").map(body => row(body.part, body.places[0]))),
            rigTable(["Anchor (m)", "x", "y", "z"], rig.anchors.map(anchor => row(holder(anchor), anchor)))]
        .filter(Boolean);
}
