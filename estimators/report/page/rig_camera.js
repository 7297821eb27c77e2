// A parallel projection that can be turned, moved and zoomed, by mouse, touch and keyboard. Without perspective,
// lengths can be read against the grid at any depth.

class RigCamera {
    // The world's axis that is nearest to `up` points up the screen, and x to the right where it can.
    // The angled view looks at the longer side of the box around `corners`.
    constructor(up, corners) {
        const axis = Vec.nearestAxis(up);
        this.up = Vec.scale(Vec.axis(axis), Math.sign(up[axis]));
        this.first = Vec.axis(axis === 0 ? 1 : 0);
        this.second = Vec.cross(this.up, this.first);
        const [wide, deep] = [this.first, this.second].map(side => Vec.breadth(corners, side));
        // Azimuth and elevation, in degrees.
        this.views = {Angled: [deep > 1.5 * wide ? 62 : 28, 22], Top: [0, 90], Front: [0, 0], Side: [90, 0]};
    }

    viewAlong(axis) {
        return this.up[axis] ? "Top" : this.first[axis] ? "Side" : "Front";
    }

    take(view) {
        this.view = view;
        this.zoom = 1;
        this.turnTo(...this.views[view]);
    }

    turnTo(azimuth, elevation) {
        this.azimuth = azimuth;
        this.elevation = clamp(elevation, -90, 90);
        const [a, e] = [this.azimuth, this.elevation].map(degrees => degrees * Math.PI / 180);
        const away = Vec.add(Vec.scale(this.second, Math.cos(a)), this.first, -Math.sin(a));
        this.right = Vec.cross(away, this.up);
        this.above = Vec.add(Vec.scale(this.up, Math.cos(e)), away, Math.sin(e));
        this.toward = Vec.cross(this.right, this.above);
    }

    // Frames the points as they are seen now.
    fit(points) {
        this.target = [0, 0, 0];
        this.extents = [this.right, this.above, this.toward].map(direction => {
            const [low, high] = extent(points.map(point => Vec.dot(point, direction)));
            this.target = Vec.add(this.target, direction, (low + high) / 2);
            return high - low;
        });
    }

    // Before each painting. `origin` is what the fitted points were measured from; the view spans at least `least`.
    aim(width, height, origin, least) {
        const margin = Math.min(36, 0.1 * Math.min(width, height));
        this.centre = Vec.add(origin, this.target);
        this.screen = [width, height];
        const scales = this.screen.map((room, i) => (room - 2 * margin) / Math.max(this.extents[i], least));
        this.scale = this.zoom * Math.min(...scales);
    }

    // A direction, in pixels.
    stretch(direction) {
        return [this.scale * Vec.dot(direction, this.right), -this.scale * Vec.dot(direction, this.above)];
    }

    project(point) {
        return this.stretch(Vec.add(point, this.centre, -1)).map((pixels, i) => pixels + this.screen[i] / 2);
    }

    depth(point) {
        return Vec.dot(point, this.toward);
    }

    // These three take what a hand did: pixels, pixels, and a factor.
    turn(dx, dy) {
        this.view = null;
        this.turnTo(this.azimuth - 0.4 * dx, this.elevation + 0.4 * dy);
    }

    pan(dx, dy) {
        this.target = Vec.add(Vec.add(this.target, this.right, -dx / this.scale), this.above, dy / this.scale);
    }

    magnify(factor) {
        this.zoom = clamp(this.zoom * factor, 0.1, 1e4);
    }
}

function steerByPointers(canvas, camera, changed) {
    const held = new Map();
    canvas.onpointerdown = event => {
        canvas.setPointerCapture(event.pointerId);
        held.set(event.pointerId, [event.clientX, event.clientY]);
    };
    canvas.onpointerup = canvas.onpointercancel = event => held.delete(event.pointerId);
    canvas.onpointermove = event => {
        const before = held.get(event.pointerId), now = [event.clientX, event.clientY];
        if (!before)
            return;
        const other = [...held.values()].find(place => place !== before);
        const moved = now.map((value, i) => value - before[i]);
        held.set(event.pointerId, now);
        if (other) {
            const apart = place => Math.max(Math.hypot(place[0] - other[0], place[1] - other[1]), 1);
            camera.pan(moved[0] / 2, moved[1] / 2);
            camera.magnify(apart(now) / apart(before));
        } else if (event.shiftKey || event.buttons > 1) {
            camera.pan(...moved);
        } else {
            camera.turn(...moved);
        }
        changed();
    };
    // Until the drawing has been clicked, the wheel scrolls the page past it.
    canvas.addEventListener("wheel", event => {
        if (!event.ctrlKey && document.activeElement !== canvas)
            return;
        event.preventDefault();
        camera.magnify(Math.exp(-clamp(event.deltaY * (event.deltaMode ? 30 : 1), -100, 100) / 400));
        changed();
    }, {passive: false});
}

function steerByKeys(canvas, camera, changed, reset) {
    const ARROWS = {ArrowLeft: [-25, 0], ArrowRight: [25, 0], ArrowUp: [0, -25], ArrowDown: [0, 25]};
    const ZOOMS = {"+": 1.25, "=": 1.25, "-": 0.8};
    canvas.tabIndex = 0;
    canvas.ondblclick = reset;
    canvas.onkeydown = event => {
        if (event.ctrlKey || event.metaKey || event.altKey)
            return;
        if (event.key in ARROWS)
            camera[event.shiftKey ? "pan" : "turn"](...ARROWS[event.key]);
        else if (event.key in ZOOMS)
            camera.magnify(ZOOMS[event.key]);
        else if (event.key === "0")
            reset();
        else
            return;
        event.preventDefault();
        changed();
    };
}
