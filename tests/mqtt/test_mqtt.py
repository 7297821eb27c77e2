"""The MQTT recipe against a mosquitto of the test's own on loopback, through a restart of the broker and of Sheave."""

import getpass
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MODEL = ROOT / "datasets/lifting-bridle/model.yaml"
SHEAVE = os.environ["SHEAVE"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def changes(events):
    """What the alarms did, apart from the doubt of each stall and stop, and the telling of each state at a start."""
    states, found = {}, []
    for event in events:
        if event["event"] == "alarm" and event["state"] not in ("unknown", states.get(event["name"])):
            states[event["name"]] = event["state"]
            found.append((event["t"], event["name"], event["state"]))
    return found


class Recipe(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.port = free_port()
        self.broker_options = ["-h", "127.0.0.1", "-p", str(self.port)]
        (self.folder / "mosquitto.conf").write_text(
            f"listener {self.port} 127.0.0.1\nallow_anonymous true\nuser {getpass.getuser()}\npersistence true\n"
            f"persistence_location {self.folder}/\nlog_type all\nlog_dest stderr\n"
        )
        self.errors = self.enterContext(open(self.folder / "errors", "a"))

    def start(self, command, **options):
        process = subprocess.Popen(command, stderr=self.errors, start_new_session=True, **options)
        self.addCleanup(self.end, process)
        return process

    def end(self, process):
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline, self.logged()[-3000:])
            time.sleep(0.02)

    def logged(self):
        return (self.folder / "errors").read_text()

    def start_broker(self):
        before = self.logged().count(" running")
        program = shutil.which("mosquitto", path=os.environ["PATH"] + ":/usr/sbin")
        broker = self.start([program, "-c", self.folder / "mosquitto.conf"])
        self.wait_until(lambda: self.logged().count(" running") > before)
        return broker

    def start_service(self):
        """Runs the service file's command, as systemd would."""
        lines = (ROOT / "docs/examples/sheave-mqtt.service").read_text().splitlines()
        self.assertLessEqual({"Restart=always", "KillMode=mixed", "StateDirectory=sheave-mqtt"}, set(lines))
        settings = dict(line.split("=", 1)[1].strip('"').split("=") for line in lines if line.startswith("Environment"))
        for name in ("SCRIPT", "MODEL"):
            settings[name] = settings[name].replace("/usr/local/share/sheave", str(ROOT))
        settings |= {"BROKER": " ".join(self.broker_options), "STATE_DIRECTORY": str(self.folder)}
        settings["PATH"] = f"{Path(SHEAVE).parent}:{os.environ['PATH']}"
        command = next(line for line in lines if line.startswith("ExecStart=")).removeprefix("ExecStart=")
        return self.start(["sh", "-c", "exec " + command], env=settings)

    def publish(self, rows):
        command = ["mosquitto_pub", *self.broker_options, "-q", "2", "-l", "-t", "crane/sensors"]
        subprocess.run(command, input="".join(rows), text=True, check=True, timeout=60)

    def received(self, topic):
        lines = (self.folder / "received").read_text().splitlines(keepends=True)
        return [json.loads(line.split(" ", 1)[1]) for line in lines if line.startswith(topic) and line.endswith("\n")]

    def told(self, **members):
        return sum(members.items() <= event.items() for event in self.received("crane/alarms"))

    def test_nothing_is_lost_over_restarts(self):
        log = self.folder / "log.jsonl"
        subprocess.run(
            [SHEAVE, "simulate", MODEL, "--duration", "12", "--step", "40ms", "--log-only", "-o", log], check=True
        )
        unbroken = subprocess.check_output([SHEAVE, "run", MODEL, log, "-q", "-o", "-", "--format", "jsonl"], text=True)
        expected = [json.loads(line) for line in unbroken.splitlines()]
        rows = log.read_text().splitlines(keepends=True)
        rows[50], rows[52] = rows[52], rows[50]

        broker = self.start_broker()
        listening = ["mosquitto_sub", *self.broker_options, "-q", "2", "-c", "-i", "watcher", "-v"]
        output = self.enterContext(open(self.folder / "received", "w"))
        self.start([*listening, "-t", "crane/estimates", "-t", "crane/alarms"], stdout=output)
        service = self.start_service()
        self.wait_until(lambda: self.logged().count("Sending SUBACK") == 2)
        self.publish(rows[:100])
        self.wait_until(lambda: self.told(event="stalled") and len(self.received("crane/estimates")) == 100)

        broker.terminate()
        broker.wait()
        self.start_broker()
        self.publish(rows[100:270])
        self.wait_until(lambda: len(self.received("crane/estimates")) == 270)
        self.assertIsNone(service.poll())

        stops = self.told(event="stopped")
        service.terminate()
        self.assertEqual(service.wait(60), 0)
        self.wait_until(lambda: self.told(event="stopped") > stops)
        self.publish(rows[270:])
        service = self.start_service()
        self.wait_until(lambda: len(self.received("crane/estimates")) == len(rows))

        answers = {row["t"]: row for row in self.received("crane/estimates")}
        estimates = [row for row in expected if "event" not in row]
        self.assertEqual(list(answers.values()), estimates[:50] + estimates[52:])
        told = changes(self.received("crane/alarms"))
        self.assertEqual(told, changes(row for row in expected if "event" in row))
        self.assertIn(("overload1", "latched"), [change[1:] for change in told])
        self.assertTrue(self.told(event="resumed") and self.told(event="alarm", state="unknown"))

        service.send_signal(signal.SIGUSR1)
        self.wait_until(lambda: self.told(t=12, name="overload1") and self.last_state("overload1") != "latched")
        stops = self.told(event="stopped")
        self.end(service)
        self.wait_until(lambda: self.told(event="stopped") > stops)

    def last_state(self, name):
        return [event["state"] for event in self.received("crane/alarms") if event.get("name") == name][-1]

    def test_without_a_broker_it_ends_so_that_it_is_started_again(self):
        self.assertNotEqual(self.start_service().wait(60), 0)


if __name__ == "__main__":
    unittest.main()
