"""What --optimize must keep in place: timed regions, calls of the host, and the hints of loops."""

import random
import re

from support import ROOT, Case

FREE = ("--no-alias", "--scratch=37-79")
# The scheduler would like to fill each of these stalls with the work on the other side of a barrier.
BEFORE = "lqd $5,0($3); fm $5,$5,$5; fm $5,$5,$5"
INSIDE = "fa $6,$6,$6; fa $6,$6,$6; fa $6,$6,$6"
AFTER = "fs $7,$7,$7; fs $7,$7,$7; fs $7,$7,$7"
LOOP = (
    "loop: lqd $5,0($3); fm $5,$5,$5; stqd $5,0($4); ai $3,$3,16; ai $4,$4,16; {} ai $8,$8,-1; brnz $8,loop"
)
BARRIERS = [
    "rdch $10,$ch8",  # the decrementer
    "wrch $ch7,$10",
    "rchcnt $10,$ch0",  # events
    "rdch $10,$ch3",  # a signal
    "wrch $ch21,$10",  # a transfer starts
    "rdch $10,$ch24",  # and ends
    "wrch $ch28,$10",  # the mailboxes
    "rdch $10,$ch29",
    "wrch $ch69,$10",  # a bookmark for the performance monitor
    "mfspr $10,$sp0",
    "mtspr $sp0,$10",
    "syscall $10,$11,1",
    "sync",
    "dsync",
]


def mnemonics(text):
    """In order, without the padding."""
    found = re.findall(r"(?:^|;)(?:\w+:)?\s*([a-z]+)\b(?!:)", text, re.M)
    return [name for name in found if name not in ("nop", "lnop", "hbrp")]


class Barriers(Case):
    def rewrite(self, text, *options):
        result = self.run_tool("--optimize", *options, "-", stdin=text)
        self.assertNotIn("left alone", result.stderr)
        return result.stdout

    def test_no_work_or_hint_passes_a_barrier(self):
        for barrier in BARRIERS:
            with self.subTest(barrier):
                name = barrier.split()[0]
                output = self.rewrite(
                    f"f: {BEFORE}; {barrier}; {INSIDE}; {barrier}; {AFTER}; bi $lr\n", *FREE
                )
                self.assertEqual(
                    [sorted(part.split()) for part in " ".join(mnemonics(output)).split(name)],
                    [["fm", "fm", "lqd"], ["fa"] * 3, ["bi", "fs", "fs", "fs", "hbr"]],
                )

    def test_random_timed_regions_keep_their_work(self):
        generator = random.Random(1)
        forms = [
            "fm ${},${},${}",
            "a ${},${},${}",
            "rotqby ${},${},${}",
            "lqx ${},${},${}",
            "stqx ${},${},${}",
        ]

        def work():
            chosen = generator.choices(forms, k=generator.randrange(12))
            return "".join(form.format(*generator.choices(range(3, 9), k=3)) + "\n" for form in chosen)

        def regions(text):
            parts = " ".join(mnemonics(text)).split("rdch")
            work_names = [form.split()[0] for form in forms]
            return [sorted(name for name in part.split() if name in work_names) for part in parts]

        text = "".join(
            f".type f{n},@function\nf{n}:\n{work()}rdch $10,$ch8\n{work()}brz $3,.L{n}\n{work()}.L{n}:\n"
            f"{work()}rdch $11,$ch8\n{work()}bi $lr\n"
            for n in range(30)
        )
        result = self.run_tool("--optimize", *FREE, "-", stdin=text)
        self.assertNotRegex(result.stderr, "checker")
        self.assertGreater(result.stdout.count("hbr\t"), 20)
        self.assertEqual(regions(result.stdout), regions(text))

    def test_work_passes_a_parameter_of_the_mfc(self):
        order = mnemonics(self.rewrite(f"f: {INSIDE}; wrch $ch16,$10; {AFTER}; bi $lr\n"))
        self.assertEqual([name for name in order if name in ("fa", "fs")].count("fs"), 3)
        self.assertNotEqual([name for name in order if name in ("fa", "fs")], ["fa"] * 3 + ["fs"] * 3)

    def test_a_hint_stays_outside_a_timed_region(self):
        clock = "rdch $10,$ch8"
        text = f"f: hbr back,$lr; {BEFORE}; {AFTER}; {clock}; {INSIDE}; {clock}\nback: bi $lr\n"
        order = mnemonics(self.rewrite(text))
        self.assertEqual(order[order.index("rdch") :], ["rdch", "fa", "fa", "fa", "rdch", "bi"])
        self.assertIn("hbr", order)

    def test_a_timed_loop_is_pipelined_within_its_region(self):
        output = self.rewrite(f"f: rdch $10,$ch8\n{LOOP.format('')}\nrdch $11,$ch8; bi $lr\n", *FREE)
        self.assertIn("pipelined", output)
        before, _, after = " ".join(mnemonics(output)).split("rdch")
        self.assertEqual((before.split(), set(after.split()) - {"hbr"}), ([], {"bi"}))

    def test_a_loop_that_reads_the_time_is_not_pipelined(self):
        text = f"f: lnop\n{LOOP.format('rdch $10,$ch8;')}; bi $lr\n"
        table = self.run_tool("--optimize", *FREE, "-", stdin=text).stderr
        self.assertIn("not pipelined: no work may pass the rdch in line 2", table)

    def test_the_host_sees_scratch_registers(self):
        reuse = "".join(f"lqd $5,{at}($3); fm $5,$5,$5; stqd $5,{at}($3); " for at in (0, 16, 32, 48))
        for call, borrows in ("dsync", True), ("syscall $3,$40,1", False):
            output = self.rewrite(f"f: {reuse}{call}; {AFTER}; bi $lr\n", "--scratch=40")
            self.assertEqual(bool(re.search(r"(lqd|fm)\s+\$40", output)), borrows)

    def test_no_hint_overlaps_that_of_a_loop(self):
        output = self.rewrite((ROOT / "tests/optimize/second_hint.s").read_text(), *FREE)
        order = mnemonics(output)
        self.assertIn("hbrr", order)
        self.assertNotIn("hbr", order[: order.index("brnz")])
