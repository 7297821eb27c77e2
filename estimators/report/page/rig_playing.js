// Plays a rig: along a run's time cursor, or through a check's start and modes.

// ---- Along a run ----

// Gives the errors to show at a time, or null. A truth that is coarser than the frames is held, but not over a gap.
function heldErrorsOf(poses, times) {
    const frames = [...times.keys()].filter(frame => poses.hasTruth(frame)), known = frames.map(frame => times[frame]);
    const interval = quantile(known.slice(1).map((time, i) => time - known[i]), 0.5) || 0;
    return time => {
        const index = nearestTo(known, time);
        return Math.abs(known[index] - time) <= 0.75 * interval ? poses.errors(frames[index]) : null;
    };
}

// The paths of the two bodies that go farthest, each by the place that shows its uncertainty.
function trailsOf(rig, poses) {
    const onBody = index => rig.ofKind("body").some(body => body.places.includes(index));
    return rig.uncertain.filter(index => onBody(index) && poses.moves(index))
        .map(index => Array.from({length: poses.count}, (_, frame) => poses.vector(index, frame)))
        .map(path => ({path, reach: Vec.diagonal(path)})).sort((a, b) => b.reach - a.reach)
        .slice(0, 2).map(({path}) => path);
}

// Puts a small copy of the picture in a corner of the window, to be watched beside the plots farther down.
function insetControlOf(view) {
    const isShown = () => view.inset.hasChildNodes();
    const flip = () => view.inset.replaceChildren(...isShown() ? [] : [view.steerableCanvas(300)]);
    return view.toggle("Keep in view", isShown, flip);
}

function runRigCard(view, {given, film}, marks) {
    const truth = view.rig.movedByTruth.size > 0;
    return view.card({
        controls: [insetControlOf(view)],
        legend: [truth && ["truth", COLORS.truth, "area"],
                 marks & RIG_MARKS.slack && ["slack", RIG_COLORS.slack, "dashed"],
                 marks & RIG_MARKS.overloaded && ["overloaded: above an alarm's limit", COLORS.bad, "wide"]],
        notes: [truth && `The truth gives ${shortListOf(given)}; the rest follows from the joints, or is as estimated.`,
                film.count < film.rows && ` The picture has ${film.count} of the ${film.rows} rows.`,
                film.count < film.rows && marks && " A line is marked for any row in between, too."]});
}

RUN_VIEWS.push(({rig: content}, timeline) => {
    if (!content?.film)
        return null;
    const poses = new RigPoses(content, content.film), timeOf = rigChannel(content.film.times, true);
    const times = Array.from({length: poses.count}, (_, frame) => timeOf(frame)), errorsAt = heldErrorsOf(poses, times);
    const poseOf = frame => ({...poses.pose(frame), errors: errorsAt(times[frame])});
    const view = new RigView(content, poses.someFrames(300).map(poseOf)), paths = trailsOf(view.rig, poses);
    const resolution = Math.min((times.at(-1) - times[0]) / poses.count || 1, 0.01);
    let frame;
    const show = () => {
        frame = nearestTo(times, timeline.time);
        const [first, last] = timeline.span.map(time => nearestTo(times, time));
        view.show({pose: poseOf(frame), caption: `t = ${fixedText(times[frame], resolution)} s`,
                   trails: paths.map(path => ({places: path.slice(first, last + 1), passed: frame - first + 1}))});
    };
    timeline.on("time", () => nearestTo(times, timeline.time) !== frame && show());
    timeline.on("span", show);
    show();
    return runRigCard(view, content, poses.marks());
});

// ---- A check's start and modes ----

// Between its poses a clip moves in straight lines.
function poseOfClip({count, period, cyclic}, poses, time) {
    const at = count > 1 ? count * time / period : 0, frame = Math.min(Math.floor(at), count - 1);
    const pose = poses.pose(frame), next = cyclic ? (frame + 1) % count : Math.min(frame + 1, count - 1);
    const moved = (vector, i) => Vec.add(vector, Vec.add(poses.vector(i, next), vector, -1), at - frame);
    return {...pose, vectors: pose.vectors.map(moved)};
}

BLOCK_MAKERS.rig = ({rig: content, entries: clips}) => {
    const all = clips.map(clip => new RigPoses(content, clip)), start = all[0].pose(0);
    const view = new RigView(content, all.flatMap(poses => poses.someFrames(5).map(frame => poses.pose(frame))));
    Object.assign(view, {follows: false, magnification: 1, error: typicalRigError(view.rig, [start])});
    const play = button("Play", () => view.timeline.toggle()), note = element("span");
    let chosen;
    const choose = index => {
        const clip = chosen = clips[index], {misses, faulty} = clip;
        const faults = faulty && misses.map(miss => missText(view.rig, miss)?.replace(/^/, "misses by "));
        view.timeline?.close();
        const timeline = view.timeline = new Timeline([0, clip.period || 1], {loop: true});
        timeline.on("time", () => view.show({pose: poseOfClip(clip, all[index], timeline.time), caption: clip.title,
                                             under: index > 0 && !faulty && start, misses, faults}));
        timeline.on("play", () => play.textContent = timeline.playing ? "Pause" : "Play");
        note.textContent = clip.note;
        play.hidden = clip.count === 1;
        timeline.setTime(0);
        if (clip.count > 1)
            timeline.play();
    };
    choose(0);
    const choices = clips.map((clip, index) => view.toggle(clip.title, () => chosen === clip, () => choose(index)));
    return view.card({controls: [play], choices: element("div", "rig-clips", choices), notes: [note]});
};
