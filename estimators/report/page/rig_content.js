// Reads what rig.c wrote: a rig's glyphs, and its poses. lib/model/drawing.h and analysis/poses/poser.h give the layout.

const Vec = {
    add: (a, b, factor = 1) => [a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]],
    scale: (a, factor) => a.map(value => factor * value),
    dot: (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2],
    cross: (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]],
    length: a => Math.hypot(...a),
    unit: a => Vec.scale(a, 1 / Math.hypot(...a)),
    axis: index => [0, 1, 2].map(i => Number(i === index)),
    isKnown: a => a.every(Number.isFinite),
    nearestAxis: a => [0, 1, 2].reduce((best, i) => Math.abs(a[i]) > Math.abs(a[best]) ? i : best),
    box: points => [0, 1, 2].map(axis => extent(points.map(point => point[axis]))),
    diagonal: points => points.length && Math.hypot(...Vec.box(points).map(([low, high]) => high - low)),
    middle: points => Vec.box(points).map(([low, high]) => (low + high) / 2),
};

const RIG_MARKS = {slack: 1, overloaded: 2};

// Gives a channel's value by frame. `stepped` words are a step, an origin, and the steps between values.
function rigChannel(channel, stepped) {
    if (typeof channel !== "string")
        return Object.assign(() => channel ?? NaN, {constant: true});
    let values = channel.split(" ").map(Number), steps = 0;
    if (stepped)
        values = values.slice(2).map(more => Number.isNaN(more) ? NaN : values[1] + values[0] * (steps += more));
    return frame => values[frame];
}

// A run's frames, or a check's clip.
class RigPoses {
    constructor(rig, {count, channels}) {
        this.rig = rig;
        this.count = count;
        this.channels = channels.map((channel, i) => rigChannel(channel, i < 3 * rig.vectors));
        this.rootsAt = 6 * rig.vectors;
        this.pullsAt = this.rootsAt + 6 * rig.uncertain.length;
    }

    read(first, length, frame) {
        return Array.from({length}, (_, i) => this.channels[first + i](frame));
    }

    vector(index, frame) {
        return this.read(3 * index, 3, frame);
    }

    moves(index) {
        return [0, 1, 2].some(axis => !this.channels[3 * index + axis].constant);
    }

    // The truth minus the estimate, for each vector; or null.
    errors(frame) {
        const count = this.rig.vectors;
        return Number.isNaN(this.channels[3 * count](frame)) ? null
            : Array.from({length: count}, (_, i) => this.vector(count + i, frame));
    }

    // `roots` holds three vectors for each uncertain place: its covariance is the sum of v v' over them.
    pose(frame) {
        const roots = this.rig.uncertain.map((place, i) => {
            const [xx, yx, yy, zx, zy, zz] = this.read(this.rootsAt + 6 * i, 6, frame);
            return [place, [[xx, yx, zx], [0, yy, zy], [0, 0, zz]]];
        });
        const pulls = Array.from({length: (this.channels.length - this.pullsAt) / 4}, (_, i) => {
            const [tension, sd, spare, marks] = this.read(this.pullsAt + 4 * i, 4, frame);
            return {tension, sd, spare, slack: Boolean(marks & RIG_MARKS.slack), overloaded: Boolean(marks & RIG_MARKS.overloaded)};
        });
        // A tension of nothing with a wide sd says only that the line may be slack.
        const largest = Math.max(0, ...pulls.map(pull => pull.tension));
        pulls.forEach(pull => pull.doubtful = pull.tension <= 0 && pull.sd > 0.02 * largest && largest > 0);
        return {vectors: Array.from({length: this.rig.vectors}, (_, i) => this.vector(i, frame)),
                errors: this.errors(frame), roots: new Map(roots.filter(([, root]) => root.every(Vec.isKnown))), pulls};
    }

    // At most `limit` poses, spread evenly.
    sample(limit) {
        const length = Math.min(this.count, limit);
        return Array.from({length}, (_, i) => this.pose(Math.round(i * (this.count - 1) / Math.max(length - 1, 1))));
    }
}

// All that a pose takes up: its places, and the rims of its discs.
function rigOutline(rig, {vectors}) {
    const rims = rig.glyphs.filter(glyph => glyph.kind === "disc")
        .flatMap(({places, directions}) => rigRim(...[places[0], ...directions].map(index => vectors[index]), 8));
    return [...rig.places.map(index => vectors[index]), ...rims].filter(Vec.isKnown);
}

function rigRim(centre, axle, spoke, count) {
    const other = Vec.cross(axle, spoke);
    return Array.from({length: count}, (_, i) => {
        const angle = 2 * Math.PI * i / count;
        return Vec.add(Vec.add(centre, spoke, Math.cos(angle)), other, Math.sin(angle));
    });
}

// Adds to a rig's content what its views are fitted by. Poses in which a failed estimate has flown apart are left out.
function measuredRig(content, poses) {
    const rig = {...content, places: [...new Set(content.glyphs.flatMap(glyph => glyph.places))]};
    const all = poses.map(pose => rigOutline(rig, pose)).filter(outline => outline.length);
    const size = quantile(all.map(Vec.diagonal), 0.5) || 0;
    rig.outlines = all.filter(outline => !size || Vec.diagonal(outline) <= 5 * size);
    rig.reach = Vec.diagonal(rig.outlines.flat()) || 1;
    rig.size = size > 1e-9 * rig.reach ? size : rig.reach;
    rig.travels = rig.reach > 1.5 * rig.size;

    const box = Vec.box(rig.outlines.flat()), upAxis = Vec.nearestAxis(rig.up);
    rig.corners = box.reduce((corners, range) => corners.flatMap(corner => range.map(end => [...corner, end])), [[]]);
    const flat = [2, 1, 0].filter(axis => box[axis][1] - box[axis][0] < 1e-4 * rig.reach);
    rig.flatAxis = flat.find(axis => axis !== upAxis) ?? flat[0] ?? null;

    const largest = kind => quantile(poses.map(pose => Math.max(0, ...rig.glyphs.filter(glyph => glyph.kind === kind)
        .map(glyph => Vec.length(pose.vectors[glyph.directions[0]]) || 0))), 0.95);
    rig.largest = {force: largest("force"), torque: largest("torque")};
    return rig;
}

// The size of a typical pose's largest error, or of its largest two standard deviations if that is more.
function typicalRigError(rig, poses) {
    const typical = sizes => quantile(sizes.map(all => Math.max(0, ...all)).filter(Number.isFinite), 0.7) || 0;
    return Math.max(typical(poses.filter(pose => pose.errors).map(({errors}) => rig.places.map(index => Vec.length(errors[index])))),
                    typical(poses.map(({roots}) => [...roots.values()].map(root => 2 * Math.hypot(...root.flat())))));
}
