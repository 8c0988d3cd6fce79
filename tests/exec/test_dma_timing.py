"""The rules of docs/dma.md, one by one. The expected cycles are worked out from its formula."""

import itertools
import json

from support import PROGRAMS

from .mfc_programs import (
    ALL,
    ANY,
    BARRIER,
    GET,
    GETB,
    GETF,
    GETL,
    GETLLAR,
    GIVE,
    IMMEDIATE,
    PUT,
    STALL,
    MfcCase,
    ask,
    dma,
    dma_list,
    idle,
    prepare,
    wait,
)

GET_4K = 465 + 15 * 16 + 465


class Rules(MfcCase):
    def transfers(self, body, *arguments, **named):
        """The start and end of each command, in the order in which they were given."""
        self.last = self.mfc(body, "--timeline", *arguments, **named)
        return [(row[0], row[0] + row[1]) for row in self.last["timeline"]["transfers"]["events"]]

    def length(self, body, *arguments, **named):
        [(start, end)] = self.transfers(body + wait(1), *arguments, **named)
        return end - start

    def test_requests_by_line(self):
        for command, cycles in [
            (dma(GET, size=0), 0),
            (dma(GET, size=4), 465),
            (dma(PUT, size=128), 285),
            (dma(GET, size=2048), 15 * 16 + 465),
            (dma(GET, size=2176), 2 * 465),
            (dma(PUT, size=16384), 8 * 285 + 15 * 16),
            (dma(GET, local="b+16", main=16, size=128), 16 + 465),
            (dma(GET, local="b+16", size=512), 7 * 16 + 465),
        ]:
            with self.subTest(command):
                self.assertEqual(self.length(command), cycles)

    def test_latencies_and_other_spus(self):
        self.assertEqual(self.length(dma(GET), "--get-latency=1000", "--put-latency=7"), 1000)
        self.assertEqual(self.length(dma(PUT), "--get-latency=1000", "--put-latency=7"), 7)
        self.assertEqual(self.length(dma(GET, size=4096), "--get-latency=220"), 31 * 16 + 220)
        self.assertEqual(self.length(dma(PUT), "--spus=3"), 768)
        self.assertEqual(self.length(dma(GET), "--spus=2", "--get-latency=600"), 600)
        for option in ("--spus=0", "--spus=17", "--get-latency=0", "--put-latency=x"):
            self.run_tool(option, "-", status=2)

    def test_a_list_starts_an_element_every_56_cycles(self):
        elements = dma_list("l", *((16, 256 * i) for i in range(5)))
        self.assertEqual(self.length(dma(GETL, main="l", size=40), data=elements), 4 * 56 + 465)

    def test_a_stalled_list_lets_others_by_until_it_is_acknowledged(self):
        body = dma(GETL, main="l", size=16) + "rdch $3,$ch25\n" + dma(GET, local="b+256", tag=1) + wait(2)
        body += "il $5,0; wrch $ch26,$5\n" + wait(1)
        stalled, other = self.transfers(body, data=dma_list("l", (STALL | 16, 0), (16, 128)))
        self.assertGreater(other[0], stalled[0] + 465)
        self.assertEqual(other[1] - other[0], 465)
        self.assertIn(stalled[1] - other[1] - 465, range(38, 50))

    def test_the_seventeenth_command_waits_for_a_place(self):
        commands = self.transfers(
            dma(PUT, size=16384) + (GIVE + "nop\n") * 15 + "rchcnt $3,$ch21\n" + GIVE + wait(1)
        )
        self.assertEqual(self.last["result"][:8], "00000000")
        self.assertEqual(commands[16][0], commands[0][1])

    def test_fences_and_barriers(self):
        def ends(second, third_tag):
            body = dma(GET) + dma(second, local="b+128") + dma(GET, local="b+256", tag=third_tag) + wait(3)
            (_, first_end), (_, second_end), (third_start, third_end) = self.transfers(body)
            return second_end - first_end, "free" if third_end == third_start + 465 else third_end - first_end

        self.assertEqual(ends(GETF, 0), (465, "free"))
        self.assertEqual(ends(GETB, 0), (465, 16 + 465))
        self.assertEqual(ends(GETB, 1), (465, "free"))
        self.assertEqual(ends(BARRIER, 1), (0, 465))

    def test_any_and_all(self):
        commands = dma(PUT, tag=1) + dma(GET, local="b+128", main=128, size=4096, tag=2)
        for update, status in [(IMMEDIATE, 0), (ANY, 2), (ALL, 6)]:
            run = self.mfc(commands + wait(6, update) + "lr $3,$18\n" + wait(6))
            self.assertEqual(int(run["result"][:8], 16), status)

    def test_a_line_that_is_held_answers_sooner(self):
        body = "".join(dma(GETLLAR, main=line) + "rdch $3,$ch27\n" for line in (0, 0, 128))
        self.assertEqual([end - start for start, end in self.transfers(body)], [465, 135, 465])

    def test_bytes_come_when_their_request_ends(self):
        for delay, word in [("", 0), (idle(500), 7)]:
            run = self.mfc(dma(GET, size=16) + delay + "lqa $3,b\n", memory="{7,0,0,0}")
            self.assertEqual(int(run["result"][:8], 16), word)

    def test_a_put_that_is_left_under_way_still_lands(self):
        run = self.mfc("il $5,9; stqa $5,b\n" + dma(PUT, size=16), "--save=m=out", memory="16")
        self.assertEqual((self.folder / "out").read_bytes(), bytes([0, 0, 0, 9] * 4))
        self.assertIn("still under way", " ".join(run["notes"]))

    def test_each_request_takes_the_port_from_dense_loads(self):
        def loop(instruction):
            return (
                "il $5,200; hbrr 2f,1f; .balign 128\n1: ai $5,$5,-1\n"
                + f"{instruction}\n" * 28
                + "2: brnz $5,1b\n"
            )

        loads = self.mfc(dma(GET, size=16384) + loop("lqa $6,b+16384") + wait(1))
        self.assertIn(loads["dma"]["port_cycles"], range(110, 129))
        self.assertEqual(loads["causes"]["dma_wait"], loads["dma"]["port_cycles"])
        self.assertEqual(self.mfc(dma(GET, size=16384) + loop("lnop") + wait(1))["causes"]["dma_wait"], 0)


class Waits(MfcCase):
    def test_a_wait_is_charged_to_its_instruction_and_its_command(self):
        run = self.mfc(
            dma(PUT, local="b+8192", main=8192, tag=1) + idle(300) + dma(GET, size=4096) + wait(1),
            "--timeline",
        )
        put, get = run["dma"]["commands"]
        [read] = [i for i in self.by_name["main"]["instructions"] if i["mnemonic"] == "rdch"]
        waited = read["run"]["causes"]["dma_wait"]
        self.assertIn(waited, range(GET_4K - 10, GET_4K + 10))
        self.assertEqual(
            (put["waited"], get["waited"], get["waiter"]["instruction"]), (0, waited, read["id"])
        )
        self.assertEqual(run["timeline"]["waits"]["events"][0][3:], [waited, 1, 0, 2, read["id"]])
        self.assertEqual(run["dma"]["free_cycles"], run["cycles"] - waited)

    def test_polling_spins_and_counts_as_waiting(self):
        blocked = self.mfc(dma(GET, size=4096) + wait(1))
        for poll in (
            ask(1) + "1: rchcnt $5,$ch24; brz $5,1b; rdch $5,$ch24",
            "1:" + wait(1, IMMEDIATE) + "brz $18,1b",
        ):
            run = self.mfc(dma(GET, size=4096) + poll)
            self.assertEqual((run["causes"]["dma_wait"], run["findings"]), (0, []))
            self.assertAlmostEqual(run["cycles"], blocked["cycles"], delta=70)
            self.assertAlmostEqual(run["dma"]["commands"][0]["waited"], GET_4K, delta=70)
            self.assertNotEqual(run["dma"]["bound"], "computing")

    def test_work_between_polls_is_computing(self):
        run = self.mfc(dma(GET, size=16384) + "1:" + idle(300) + wait(1, IMMEDIATE) + "brz $18,1b")
        self.assertEqual((run["dma"]["polled_cycles"], run["dma"]["bound"]), (0, "computing"))

    def test_a_wait_for_the_tag_event_is_a_dma_wait(self):
        run = self.mfc("il $5,1; wrch $ch1,$5\n" + dma(GET, size=4096) + ask(1) + "rdch $3,$ch0; lqa $5,b")
        self.assertAlmostEqual(run["causes"]["dma_wait"], GET_4K, delta=10)
        self.assertEqual(run["findings"], [])

    def test_the_limit_ends_a_wait(self):
        run = self.mfc(dma(GET, size=16384) + wait(1), "--max-cycles=1000", status=1)
        self.assertEqual(
            (run["end"], run["dma"]["commands"][0]["waited"]), ("limit", run["causes"]["dma_wait"])
        )


class Answers(MfcCase):
    def stream(self, function, work, *options):
        arguments = ("--main-buffer=m=floats:65536", "--arg=m", "--arg=16", f"--arg={work}")
        return self.timing(f"--run={function}", *arguments, *options, PROGRAMS / "dma.s")

    def advice(self, body, data=""):
        self.mfc(body, data=data)
        report = self.timing("--run", "--main-buffer=m=1048576", "--arg=m", "a.s")
        return {advice["kind"]: advice["estimated_cycles"] for advice in reversed(report["advice"])}

    def test_the_verdict(self):
        for function, work, options, bound in [
            ("one_buffer", 1, [], "latency"),
            ("one_buffer", 8, [], "computing"),
            ("two_buffers", 1, [], "computing"),
            ("two_buffers", 0, [], "bandwidth"),
            ("two_buffers", 1, ["--spus=6"], "bandwidth"),
        ]:
            with self.subTest(function, work=work):
                self.assertEqual(self.stream(function, work, *options)["run"]["dma"]["bound"], bound)

    def test_free_transfers_take_what_the_quickest_would(self):
        free = self.stream("by_list", 1)["run"]["dma"]["free_cycles"]
        quickest = self.stream("by_list", 1, "--get-latency=1", "--put-latency=1")["run"]
        self.assertEqual(free, quickest["cycles"] - quickest["causes"]["dma_wait"])

    def test_the_commands_of_the_source(self):
        commands = self.stream("two_buffers", 1)["run"]["dma"]["commands"]
        self.assertEqual(
            [
                (c["command"], c["source"]["line"], c["count"], c["bytes"], round(c["hidden_share"]))
                for c in commands
            ],
            [("get", 35, 1, 4096, 0), ("getf", 38, 15, 61440, 1), ("put", 41, 16, 65536, 1)],
        )
        self.assertAlmostEqual(commands[0]["bytes_per_cycle"], 4096 / GET_4K)

    def test_two_buffers_win_what_was_at_stake(self):
        one, two = self.stream("one_buffer", 1), self.stream("two_buffers", 1)
        stake = sum(a["estimated_cycles"] for a in one["advice"] if a["kind"] == "two-buffers")
        self.assertAlmostEqual(stake / (one["run"]["cycles"] - two["run"]["cycles"]), 1, delta=0.1)
        self.assertFalse({a["kind"] for a in two["advice"]} & {"two-buffers", "transfer-bound"})
        self.assertNotIn("transfer-bound", {a["kind"] for a in one["advice"]})

    def test_faster_code_gains_nothing_where_transfers_bind(self):
        first, *others = self.stream("two_buffers", 1, "--spus=6")["advice"]
        self.assertEqual(first["kind"], "transfer-bound")
        self.assertLess(max(a["estimated_cycles"] for a in others), first["estimated_cycles"] / 5)

    def test_size_lists_alignment_and_waiting_later(self):
        def loop(step, **command):
            return (
                prepare(GET, **command)
                + f"il $20,64; il $21,{step}\n1: {GIVE} a $12,$12,$21\n{wait(1)} ai $20,$20,-1; brnz $20,1b"
            )

        def kinds(advice):
            return set(advice) & {"larger-transfers", "use-list", "align-transfers", "wait-later"}

        self.assertEqual(kinds(self.advice(loop(128))), {"larger-transfers"})
        self.assertEqual(kinds(self.advice(loop(1024))), {"use-list"})
        self.assertEqual(kinds(self.advice(loop(4096, size=4096))), set())
        misaligned = self.advice(loop(4096, size=4096, local="b+16"))
        self.assertEqual(misaligned["align-transfers"], 64 * 2 * 465)
        self.assertEqual(kinds(self.advice(dma(GET, size=4096) + wait(1) + idle(5000))), {"wait-later"})

    def test_a_loop_has_its_transfers_time_without_a_run(self):
        def transfers(function, *options):
            loops = self.functions(*options, PROGRAMS / "dma.s")[function]["loops"]
            return [loop["transfers"] for loop in loops if "transfers" in loop][0]

        cycles = GET_4K + 2 * 285 + 15 * 16
        known = {
            "count": 2,
            "bytes": 8192,
            "cycles": cycles,
            "overlapped_cycles": 2 * (465 + 285),
            "uncounted": 0,
        }
        self.assertEqual(transfers("one_buffer"), known)
        self.assertEqual(transfers("one_buffer", "--spus=4")["overlapped_cycles"], 4 * 1024)
        self.assertEqual((transfers("by_list")["count"], transfers("by_list")["uncounted"]), (0, 2))
        unknown = self.functions("-", stdin="f: wrch $ch19,$3; il $5,64; wrch $ch21,$5; br f")["f"]["loops"][
            0
        ]
        self.assertEqual((unknown["transfers"]["count"], unknown["transfers"]["uncounted"]), (0, 1))


class Timeline(MfcCase):
    def test_past_the_limit_events_are_merged_and_none_is_lost(self):
        body = prepare(GET, size=16) + f"ila $20,150000\n1: {GIVE}{wait(1)} ai $20,$20,-1; brnz $20,1b"
        run = self.mfc(body, "--timeline")
        transfers, waits = run["timeline"]["transfers"], run["timeline"]["waits"]
        self.assertLessEqual(len(transfers["events"]), 60000)
        self.assertEqual({row[2] for row in transfers["events"][:30000]}, {1})
        self.assertEqual(transfers["merged_from"], transfers["events"][30000][0])
        self.assertEqual([sum(row[i] for row in transfers["events"]) for i in (2, 3)], [150000, 16 * 150000])
        self.assertEqual(sum(row[3] for row in waits["events"]), run["causes"]["dma_wait"])
        self.assertNotIn("timeline", self.mfc(dma(GET)))

    def test_trace_events(self):
        arguments = (
            "--run=two_buffers",
            "--main-buffer=m=65536",
            "--arg=m",
            "--arg=16",
            "--arg=0",
            PROGRAMS / "dma.s",
        )
        run = self.timing(*arguments)["run"]
        events = json.loads(self.run_tool("--format=trace-event", *arguments).stdout)["traceEvents"]
        threads = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
        self.assertEqual(set(threads.values()), {"SPU", "SPU waits", "tag 0", "tag 1"})

        def total(category, key):
            return sum(e["args"][key] for e in events if e.get("cat") == category)

        self.assertEqual(total("function", "cycles"), run["cycles"])
        self.assertEqual(total("wait", "cycles"), run["dma"]["blocked_cycles"])
        self.assertEqual(total("transfer", "bytes"), 2 * 65536)
        for thread in threads:
            bars = [
                (round(1000 * e["ts"]), round(1000 * e["dur"]))
                for e in events
                if e["ph"] == "X" and e["tid"] == thread
            ]
            self.assertTrue(
                all(start + length <= after for (start, length), (after, _) in itertools.pairwise(bars))
            )
        self.run_tool("--format=trace-event", PROGRAMS / "dma.s", status=2)
