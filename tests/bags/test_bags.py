"""ROS bags as logs. What a bag should give is what the same numbers give as arrays."""

import os
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from support import CART, Case, read_csv
from writers import write_ros1, write_ros2

import sheave
from sheave import bags

ROVER = Path("docs/examples/rover.yaml").resolve()
EPOCH = 1_772_359_200_000_000_001
LATENCY = {"/joint_states": 1_000_000, "/fix": 130_000_000}  # so the bag's order is not that of the stamps


def drive(duration):
    """A simulation with odd stamps, and its messages. The joints come in turn in either order, and among others."""
    log = sheave.simulate(ROVER, duration=duration, step=np.timedelta64(20_000_003, "ns"), log_only=True)
    for name in "xy":  # a fix in every tenth row
        log[name][np.arange(len(log[name])) % 10 != 0] = np.nan
    stamps = (EPOCH + log.times.astype(np.int64)).tolist()
    messages = []
    for i, stamp in enumerate(stamps):
        joints = [("left_wheel", log["angle_left"][i]), ("arm.1", 0.5), ("right_wheel", log["angle_right"][i])]
        contents = [("/joint_states", dict(joints[:: (-1) ** i])), ("/joint_states", {"gripper": 0.1})]
        contents += [] if np.isnan(log["x"][i]) else [("/fix", [log["x"][i], log["y"][i]])]
        messages += [(topic, stamp + LATENCY[topic], stamp, content) for topic, content in contents]
    return log, stamps, sorted(messages, key=lambda message: message[1])


def bag_command(*words):
    return subprocess.run(
        [sys.executable, "-m", "sheave._bag_command", *map(str, words)], capture_output=True, text=True
    )


def counter(topic="/ticks.data"):
    body = {"joint": "slide", "axis": [1, 0, 0], "mass": 2}
    sensor = CART["sensors"]["ticks"] | {"zero": "unknown"}
    return {"sheave": 1, "bodies": {"cart": body}, "sensors": {"ticks": sensor}, "log": {"columns": {"ticks": topic}}}


class Bags(Case):
    def test_every_kind_of_bag_gives_the_numbers_that_went_in(self):
        log, stamps, messages = drive(3)
        expected = sheave.run(ROVER, log)
        kinds = {
            "ROS 1": write_ros1(self.folder / "drive.bag", messages),
            "db3": write_ros2(self.folder / "sqlite", messages, "db3"),
            "MCAP": write_ros2(self.folder / "mcap", messages),
            "folder": self.folder / "mcap",
            "MCAP from channel 0": write_ros2(self.folder / "zero", messages, first_channel=0),
            "folder from channel 0": self.folder / "zero",
        }
        for label, bag in kinds.items():
            with self.subTest(label):
                result = sheave.run(ROVER, bag)
                self.assertEqual(result.times.astype(np.int64).tolist(), stamps)
                for name in ("base.x", "base.yaw_sd"):
                    np.testing.assert_allclose(result[name], expected[name], rtol=1e-9, atol=1e-12)

    def test_the_commands_refusal_gives_a_line_that_works(self):
        bag = write_ros2(self.folder / "it's here", drive(1)[2])
        refusal = subprocess.run([os.environ["SHEAVE"], "run", ROVER, bag], capture_output=True, text=True).stderr
        line = refusal[refusal.index("sheave-bag rows") :].strip()
        names = f'sheave() {{ "$SHEAVE" "$@"; }}; sheave-bag() {{ {sys.executable} -m sheave._bag_command "$@"; }}'
        subprocess.run(["bash", "-eo", "pipefail", "-c", f"{names}; {line} -q -o out.csv"], cwd=self.folder, check=True)
        self.assert_same_rows(sheave.run(ROVER, bag), read_csv(self.folder / "out.csv"))

    def test_the_list_has_each_topic_with_its_headings(self):
        listed = bag_command("list", write_ros1(self.folder / "drive.bag", drive(1)[2])).stdout.splitlines()
        self.assertIn("/joint_states: 102 of sensor_msgs/msg/JointState", listed)
        for heading in ("/fix.point.x", "/joint_states.position.left_wheel", "/joint_states.position.arm.1"):
            self.assertIn(f"  {heading}", listed)

    def test_every_listed_heading_of_a_custom_type_can_be_read_in_simulated_time(self):
        store = get_typestore(Stores.ROS2_HUMBLE)
        definition = "uint8 MOST=3\nstring[] name\ngeometry_msgs/Point[] place\nint32[2] rawTicks\nbool on"
        store.register(get_types_from_msg(definition, "rig/msg/States"))
        point, path = store.types["geometry_msgs/msg/Point"], self.folder / "custom"
        with Writer(path, version=9) as bag:
            connection = bag.add_connection("/rig", "rig/msg/States", typestore=store)
            places = [point(1.0, 2.0, 3.0), point(4.0, 5.0, 6.0)]
            message = store.types["rig/msg/States"](["a", "a.b"], places, np.array([7, 8], np.int32), True)
            for i in range(3):
                bag.write(connection, (5 + i) * 10**8, store.serialize_cdr(message, "rig/msg/States"))
        inputs = {f"in{i}": heading for i, heading in enumerate(bags.topics(path)[0].headings)}
        outputs = {f"read_{name}": f"log.{name}" for name in inputs}
        model = {"sheave": 1, "bodies": counter()["bodies"], "outputs": outputs, "log": {"columns": inputs}}
        result = sheave.run(model, path)
        self.assertEqual([result[name][-1] for name in outputs], [1, 2, 3, 4, 5, 6, 7, 8, 1])
        self.assertEqual(list(result["t"]), [0.5, 0.6, 0.7])

    def test_the_recorders_clock_can_be_chosen(self):
        messages = drive(1)[2]
        result = sheave.run(ROVER, write_ros2(self.folder / "bag", messages), settings={"log.time.column": "recorder"})
        self.assertEqual(result.times.astype(np.int64).tolist(), sorted({message[1] for message in messages}))

    def test_counts_keep_all_their_bits_without_a_header(self):
        counts = [2**63 - 2 + i for i in range(5)]
        messages = [("/ticks", EPOCH + i * 10**7, None, count) for i, count in enumerate(counts)]
        expected = sheave.run(counter("ticks"), {"t": np.arange(5) / 100, "ticks": np.arange(5)})
        self.assert_same_rows(sheave.run(counter(), write_ros1(self.folder / "ticks.bag", messages)), expected)

    def test_a_bag_serves_as_a_truth_and_beside_another_source(self):
        log, stamps, messages = drive(1)
        bag = write_ros2(self.folder / "all", messages)
        model = {"extends": ROVER, "log": {"columns": {"base.x": "/fix.point.x"}}}
        scored = sheave.run(model, bag, truth=bag)
        self.assertEqual([error["name"] for error in scored.summary["runs"][0]["errors"]], ["base.x"])
        wheels = write_ros2(self.folder / "wheels", [message for message in messages if message[0] != "/fix"])
        fixes = {"t": np.array(stamps, "M8[ns]"), "/fix.point.x": log["x"], "/fix.point.y": log["y"]}
        np.testing.assert_allclose(sheave.run(ROVER, {"a": wheels, "b": fixes})["base.x"], scored["base.x"], atol=1e-12)

    def test_what_cannot_be_read_rightly_is_refused(self):
        messages = drive(1)[2]
        bag = write_ros2(self.folder / "bag", messages)
        unstamped = write_ros2(
            self.folder / "unstamped", [(topic, at, 0, content) for topic, at, _, content in messages]
        )
        skewed = [(topic, at, stamp - 10**11, content) for topic, at, stamp, content in messages]
        mixed = write_ros2(self.folder / "mixed", [("/ticks", EPOCH, None, 1), *skewed])
        (self.folder / "cut.mcap").write_bytes(bag.read_bytes()[:3000])
        cases = [
            (bag, {"log.columns.x": "/fxi.point.x"}, "no topic /fxi; did you mean /fix"),
            (bag, {"log.columns.x": "/fix.pont.x"}, "did you mean /fix.point.x"),
            (bag, {"log.columns.x": "/fix.point"}, "no message has a number /fix.point;"),
            (bag, {"log.columns.x": "/joint_states.position.nose"}, "no message has a number"),
            (bag, {"log.time.column": "stamp"}, "header or recorder"),
            (unstamped, {}, "has no stamp"),
            (mixed, {"log.columns.x": "/ticks.data"}, "not on the recorder's clock"),
            (self.folder / "cut.mcap", {}, "cut.mcap: cannot read this bag"),
            (self.folder / "absent.bag", {}, "no such bag"),
        ]
        for path, settings, message in cases:
            with self.subTest(message):
                self.assertRaisesRegex(sheave.BadInput, message, sheave.run, ROVER, path, settings=settings)
        refused = bag_command("rows", ROVER, bag, "--set=log.columns.x=/fxi.point.x")
        self.assertEqual((refused.returncode, refused.stdout), (1, ""))

    def test_memory_does_not_grow_with_the_bag(self):
        peaks = []
        for blocks in (2, 4):
            messages = [("/ticks", EPOCH + i * 10**6, None, i // 9) for i in range(blocks * bags._BLOCK_ROWS)]
            bag = write_ros2(self.folder / f"long{blocks}", messages, "db3")
            tracemalloc.start()
            sheave.run(counter(), bag, output=self.folder / "out.h5")
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
        self.assertLess(peaks[1], 1.1 * peaks[0])

    def test_the_example_goes_from_a_bag_to_a_calibrated_plot(self):
        bag, picture = write_ros2(self.folder / "drive", drive(20)[2]), self.folder / "drive.png"
        said = subprocess.check_output([sys.executable, "docs/examples/bag_to_plot.py", ROVER, bag, picture], text=True)
        fitted = {
            words[0]: float(words[3])
            for words in map(str.split, said.splitlines())
            if words[1:2] == ["m"] and len(words) > 7
        }
        for name, truth in {"left_radius": 0.102, "right_radius": 0.099, "track": 0.52}.items():
            self.assertAlmostEqual(fitted[name], truth, delta=0.005 * truth)
        self.assertIn("verdict: sound", said)
        self.assertEqual(picture.read_bytes()[:4], b"\x89PNG")
