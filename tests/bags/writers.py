"""Bags from two writers that share no code: ROS 1's own rosbag, and rosbags.

A message is (topic, time of recording, stamp or None, content), with times in nanoseconds.
"""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

STORE = get_typestore(Stores.ROS2_HUMBLE)
TYPES = {
    "/joint_states": "sensor_msgs/msg/JointState",
    "/fix": "geometry_msgs/msg/PointStamped",
    "/ticks": "std_msgs/msg/UInt64",
}


def write_ros1(path, messages):
    script = Path(__file__).with_name("write_ros1.py")
    subprocess.run([os.environ["ROSBAG_PYTHON"], "-I", script, path], input=json.dumps(messages), text=True, check=True)
    return path


def ros2_message(topic, stamp, content):
    types = STORE.types
    if topic == "/ticks":
        return types[TYPES[topic]](content)
    header = types["std_msgs/msg/Header"](types["builtin_interfaces/msg/Time"](*divmod(stamp, 10**9)), "base")
    if topic == "/fix":
        return types[TYPES[topic]](header, types["geometry_msgs/msg/Point"](*content, 0.0))
    return types[TYPES[topic]](header, list(content), np.array(list(content.values())), np.empty(0), np.empty(0))


def write_ros2(folder, messages, storage="mcap", first_channel=1):
    """Gives the one file of the recording's folder."""
    plugin = StoragePlugin.MCAP if storage == "mcap" else StoragePlugin.SQLITE3
    with Writer(folder, version=9, storage_plugin=plugin) as bag:
        add, write = bag.storage.add_connection, bag.storage.write

        def renumbered(connection):
            return connection._replace(id=connection.id + first_channel - 1)

        bag.storage.add_connection = lambda connection, *rest: add(renumbered(connection), *rest)
        bag.storage.write = lambda connection, *rest: write(renumbered(connection), *rest)
        topics = dict.fromkeys(message[0] for message in messages)
        connections = {topic: bag.add_connection(topic, TYPES[topic], typestore=STORE) for topic in topics}
        for topic, recorded, stamp, content in messages:
            bag.write(
                connections[topic], recorded, STORE.serialize_cdr(ros2_message(topic, stamp, content), TYPES[topic])
            )
    return next(folder.glob(f"*.{storage}"))
