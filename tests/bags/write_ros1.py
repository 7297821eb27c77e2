"""Writes the messages on standard input to a ROS 1 bag, with ROS's own library."""

import json
import sys

import genpy
import rosbag
from geometry_msgs.msg import PointStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import UInt64


def time(nanoseconds):
    return genpy.Time(*divmod(nanoseconds, 10**9))


with rosbag.Bag(sys.argv[1], "w", compression="bz2", chunk_threshold=20000) as bag:
    for topic, recorded, stamp, content in json.load(sys.stdin):
        if topic == "/ticks":
            message = UInt64(content)
        elif topic == "/fix":
            message = PointStamped()
            message.point.x, message.point.y = content
        else:
            message = JointState(name=list(content), position=list(content.values()))
        if stamp is not None:
            message.header.stamp = time(stamp)
        bag.write(topic, message, time(recorded))
