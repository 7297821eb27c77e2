"""The observer and the crowfoot."""

import copy
import ctypes
import gc
import subprocess

import numpy as np
from support import AXLE, AXLE_LOG, CART, Case, read_csv

import sheave
from sheave import _arrays, _structs, model, observer


def steps(count):
    log = read_csv(AXLE_LOG)
    names = ("tau_left", "tau_right", "enc_left", "enc_right")
    return [(log["t"][i], {name: log[name][i] for name in names}) for i in range(count)]


class Observing(Case):
    def test_it_gives_the_commands_numbers_across_a_snapshot(self):
        first, second = sheave.Observer(AXLE), sheave.Observer(AXLE.read_text())
        gc.collect()
        for step in steps(100):
            first.step(*step)
        second.restore(first.save())
        for step in steps(200)[100:]:
            second.step(*step)
        expected = self.command_rows("run", AXLE, AXLE_LOG)
        for name, (value, sd) in second.read().items():
            self.assertEqual((value, sd), (expected[name][199], expected[f"{name}_sd"][199]))
        self.assertEqual(second["chassis.x"].value, expected["chassis.x"][199])
        self.assertEqual((second.health().steps, second.health().time), (200, 1.99))
        self.assertEqual(second.sensor_health("enc_left").readings, 200)
        self.assertAlmostEqual(second.covariance(["chassis.y"])[0, 0], second["chassis.y"].sd ** 2)

    def test_what_the_host_sets_acts_as_the_files_own_value(self):
        weighed = CART | {"parameters": {"mass": 2}}
        stated = {"bodies.cart.mass": "mass"}
        level = "bodies.cart.unknown.white"
        adjusted = sheave.Observer(weighed, stated)
        expected = sheave.Observer(weighed, stated | {"parameters.mass": 4, level: 0.5})
        self.assertIn(level, adjusted.model.noise_levels)
        adjusted.set_parameter("mass", 4)
        adjusted.set_noise_level(level, 0.5)
        for cart in adjusted, expected:
            cart.step(0, {"push": 4, "ticks": 0})
            cart.step(1)
        np.testing.assert_allclose(adjusted["cart.rate"], expected["cart.rate"], rtol=1e-12)
        self.assertAlmostEqual(adjusted["cart.rate"].value, 1)

    def test_a_sensor_can_be_switched_off_and_given_a_new_zero(self):
        cart = sheave.Observer(CART)
        cart.step(0, {"push": 0, "ticks": 0})
        cart.enable_sensor("ticks", False)
        cart.step(0.1, {"ticks": 50})
        self.assertFalse(cart.sensor_health("ticks").enabled)
        cart.enable_sensor("ticks")
        cart.zero_sensor("ticks")
        cart.step(0.2, {"ticks": 90})
        self.assertEqual(cart.sensor_health("ticks").outcome, "zeroed")
        self.assertAlmostEqual(cart["cart.position"].value, 0, delta=1e-3)
        cart.reset()
        self.assertEqual(cart.health().steps, 0)

    def test_the_process_model_is_the_closed_form(self):
        cart = sheave.Observer(CART)
        cart.step(0, {"push": 4, "ticks": 0})
        cart.set_state([1, 3], np.eye(2))
        state, jacobian, noise = cart.transition(0.5)
        np.testing.assert_allclose(state, [1 + 3 * 0.5 + 0.5**2, 3 + 2 * 0.5])
        np.testing.assert_allclose(jacobian, [[1, 0.5], [0, 1]], atol=1e-12)
        np.testing.assert_allclose(noise, 0.05**2 * np.array([[0.5**3 / 3, 0.5**2 / 2], [0.5**2 / 2, 0.5]]), rtol=1e-2)
        np.testing.assert_allclose(cart.measurement("ticks")[1], [1, 0])
        np.testing.assert_array_equal(cart.get_state()[0], [1, 3])
        self.assertAlmostEqual(cart.predict(0.5)["cart.position"].value, state[0])

    def test_an_alarm_is_raised_latched_and_acknowledged(self):
        alarm = {
            "of": "log.push",
            "above": 5,
            "latch": True,
            "severity": "critical",
            "message": "Ease off",
            "needs": "push",
        }
        cart, states = sheave.Observer(CART | {"alarms": {"hard": alarm}}), []
        self.assertEqual(cart.alarms()["hard"].state, "unknown")
        self.assertTrue(cart.alarms()["hard"].doubt)
        for i, push in enumerate([0, 9, 0]):
            cart.step(i / 100, {"push": push, "ticks": 0})
            states.append(cart.alarms()["hard"].state)
        self.assertIn("alarm", cart.health().events)
        whole = sheave.run(cart.model, {"t": [0, 0.01, 0.02], "push": [0, 9, 0], "ticks": [0, 0, 0]})
        self.assertEqual([(each["name"], each["state"]) for each in whole.alarms], [("hard", "latched")])
        cart.acknowledge("hard")
        hard = cart.alarms()["hard"]
        self.assertEqual([*states, hard.state], ["clear", "raised", "latched", "clear"])
        self.assertEqual(
            (hard.severity, hard.message, hard.raised_at, hard.doubt), ("critical", "Ease off", 0.01, None)
        )

    def test_a_wrong_call_raises_and_changes_nothing(self):
        cart = sheave.Observer(CART)
        self.assertRaises(sheave.BadArgument, cart.read)
        cart.step(1, {"push": 0, "ticks": 0})
        before = cart.save()
        wrongs = [
            lambda: cart.step(2, {"push": 7, "tick": 1}),
            lambda: cart.step(2, {"push": 7, "ticks": 1.5}),
            lambda: cart.step(2, {"ticks": 2**64}),
            lambda: cart.step(2, {"ticks": np.inf}),
            lambda: cart.step(np.nan, {"ticks": 5}),
            lambda: cart.step(0, {"ticks": 5}),
            lambda: cart.set_state([1, 2, 3]),
            lambda: cart.set_state(covariance=[1, 2]),
            lambda: cart.restore(before[:-1]),
            lambda: cart.restore(b""),
            lambda: cart["cart.positon"],
            lambda: cart.acknowledge("none"),
        ]
        for i, wrong in enumerate(wrongs):
            with self.subTest(i):
                self.assertRaises(sheave.Error, wrong)
                self.assertEqual(cart.save(), before)
        self.assertRaises(TypeError, copy.deepcopy, cart)
        cart.step(2)
        self.assertEqual(cart.sensor_health("ticks").readings, 1)

    def test_a_crowfoot_rests_at_the_tip_of_its_triangle(self):
        crowfoot, rig = sheave.Crowfoot(2), ([0, 0, -80], [[-3, 0, 0], [3, 0, 0]], [5, 5])
        for rest in (crowfoot.solve(*rig), crowfoot.accept(0, *rig)):
            np.testing.assert_allclose(rest.position, [0, 0, -4], atol=1e-12)
            np.testing.assert_allclose(rest.tensions, [50, 50])
        self.assertRaisesRegex(sheave.BadArgument, "fastenings", crowfoot.solve, rig[0], [[0, 0, 0]], rig[2])
        self.assertRaises(sheave.BadInput, crowfoot.solve, *rig[:2], [1, 1])
        self.assertRaises(TypeError, crowfoot.accept, None, *rig)


class Layout(Case):
    def test_the_structs_and_numbers_are_the_headers(self):
        claims = [f"SHEAVE_{each.name} == {each.value}" for each in model.List]
        claims += [f"SHEAVE_ARRAY_{each.name} == {each.value}" for each in _arrays.Type]
        claims += [f"SHEAVE_EVENT_{name.upper()} == {1 << bit}" for bit, name in enumerate(observer._EVENTS)]
        claims += [f"SHEAVE_READING_{name.upper()} == {i}" for i, name in enumerate(observer._OUTCOMES)]
        for name, struct in vars(_structs).items():
            for field, kind in struct._fields_ if name.startswith("sheave_") else []:
                claims.append(f"offsetof({name}, {field.rstrip('_')}) == {getattr(struct, field).offset}")
                claims.append(f"sizeof((({name} *)0)->{field.rstrip('_')}) == {ctypes.sizeof(kind)}")
        for name, shown in [("sheave_health", sheave.Health), ("sheave_sensor_health", sheave.SensorHealth)]:
            struct = getattr(_structs, name)
            claims.append(f"sizeof({name}) == {ctypes.sizeof(struct)}")
            self.assertEqual(set(shown.__annotations__), {field for field, _ in struct._fields_})
        with open("estimators/include/sheave/observer.h") as header:
            self.assertEqual(header.read().count("    SHEAVE_EVENT_"), len(observer._EVENTS))
        source = "#include <sheave/sheave.h>\n#include <sheave/workbench.h>\n"
        source += "".join(f'_Static_assert({claim}, "");\n' for claim in claims)
        check = ["cc", "-fsyntax-only", "-Ilib/include", "-Iestimators/include", "-xc", "-"]
        done = subprocess.run(check, input=source, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertGreater(len(claims), 200)
