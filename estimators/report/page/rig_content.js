// Reads what rig.c wrote: a rig's glyphs, as in lib/model/drawing.h, and its poses, as in analysis/poses/poser.h.

// Points and directions in the world.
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
    breadth: (points, way) => extent(points.map(point => Vec.dot(point, way))).reduce((low, high) => high - low),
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

    hasTruth(frame) {
        return !Number.isNaN(this.channels[3 * this.rig.vectors](frame));
    }

    // The truth minus the estimate, for each vector.
    errors(frame) {
        return Array.from({length: this.rig.vectors}, (_, i) => this.vector(this.rig.vectors + i, frame));
    }

    // All the marks that any line has in any frame.
    marks() {
        let marks = 0;
        for (let channel = this.pullsAt + 3; channel < this.channels.length; channel += 4)
            for (let frame = 0; frame < this.count; frame++)
                marks |= this.channels[channel](frame);
        return marks;
    }

    // `roots` holds three vectors for each uncertain place: its covariance is the sum of v v' over them.
    pose(frame) {
        const roots = this.rig.uncertain.map((place, i) => {
            const [xx, yx, yy, zx, zy, zz] = this.read(this.rootsAt + 6 * i, 6, frame);
            return [place, [[xx, yx, zx], [0, yy, zy], [0, 0, zz]]];
        });
        const pulls = Array.from({length: (this.channels.length - this.pullsAt) / 4}, (_, i) => {
            const [tension, sd, spare, marks] = this.read(this.pullsAt + 4 * i, 4, frame);
            const [slack, overloaded] = [RIG_MARKS.slack, RIG_MARKS.overloaded].map(mark => Boolean(marks & mark));
            return {tension, sd, spare, slack, overloaded};
        });
        // A tension of nothing with a wide sd says only that the line may be slack.
        const largest = Math.max(0, ...pulls.map(pull => pull.tension));
        pulls.forEach(pull => pull.doubtful = pull.tension <= 0 && pull.sd > 0.02 * largest && largest > 0);
        return {vectors: Array.from({length: this.rig.vectors}, (_, i) => this.vector(i, frame)),
                roots: new Map(roots.filter(([, root]) => root.every(Vec.isKnown))), pulls};
    }

    // At most `limit` frames, spread evenly.
    someFrames(limit) {
        const length = Math.min(this.count, limit);
        return Array.from({length}, (_, i) => Math.round(i * (this.count - 1) / Math.max(length - 1, 1)));
    }
}

// All that a pose takes up: its places, and the rims of its discs.
function rigOutline(rig, {vectors}) {
    const rims = rig.ofKind("disc")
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

// Adds to a rig's content what follows from its glyphs. A body learns the kind of its joint's glyph, if it has one.
function describedRig(content) {
    const ofKind = (...kinds) => content.glyphs.filter(glyph => kinds.includes(glyph.kind));
    for (const body of ofKind("body"))
        body.joint = ofKind("pivot", "weld", "rail").find(joint => joint.part === body.part)?.kind;
    return {...content, ofKind, places: [...new Set(content.glyphs.flatMap(glyph => glyph.places))]};
}

// What views are fitted by: the rig's `size` in one pose, and the `reach` of the points that it has `reached` in all,
// with their truth. Poses in which a failed estimate has flown apart are left out.
function rigExtentOf(rig, poses) {
    const all = poses.map(pose => ({pose, outline: rigOutline(rig, pose)})).filter(({outline}) => outline.length);
    const size = quantile(all.map(({outline}) => Vec.diagonal(outline)), 0.5) || 0;
    const truthOf = ({vectors, errors}) => errors ? rig.places.map(i => Vec.add(vectors[i], errors[i])) : [];
    const reached = all.filter(({outline}) => !size || Vec.diagonal(outline) <= 5 * size)
        .flatMap(({pose, outline}) => [...outline, ...truthOf(pose).filter(Vec.isKnown)]);
    const reach = Vec.diagonal(reached) || 1, box = Vec.box(reached);
    const corners = box.reduce((some, range) => some.flatMap(corner => range.map(end => [...corner, end])), [[]]);
    const flat = [2, 1, 0].filter(axis => box[axis][1] - box[axis][0] < 1e-4 * reach);
    return {size: size > 1e-9 * reach ? size : reach, reach, reached, corners,
            flatAxis: flat.find(axis => axis !== Vec.nearestAxis(rig.up)) ?? flat[0] ?? null};
}

// From a list of sizes for each pose: the largest in a pose that is larger than this fraction of them.
function typicalLargest(sizes, fraction) {
    return quantile(sizes.map(all => Math.max(0, ...all)).filter(Number.isFinite), fraction) || 0;
}

// A typical pose's largest error, or its largest two standard deviations if that is more.
function typicalRigError(rig, poses) {
    const errors = poses.filter(pose => pose.errors).map(pose => rig.places.map(i => Vec.length(pose.errors[i])));
    const bands = poses.map(pose => [...pose.roots.values()].map(root => 2 * Math.hypot(...root.flat())));
    return Math.max(typicalLargest(errors, 0.7), typicalLargest(bands, 0.7));
}

// All that painting needs to know of a rig. `poses` are typical of those that will be shown.
function measuredRig(content, poses) {
    const rig = describedRig(content);
    const strong = kind => typicalLargest(
        poses.map(pose => rig.ofKind(kind).map(glyph => Vec.length(pose.vectors[glyph.directions[0]]))), 0.95);
    const truthMoves = index => poses.some(pose => pose.errors && Vec.length(pose.errors[index]) > 0);
    return {...rig, ...rigExtentOf(rig, poses), strong: {force: strong("force"), torque: strong("torque")},
            movedByTruth: new Set(rig.places.filter(truthMoves))};
}
